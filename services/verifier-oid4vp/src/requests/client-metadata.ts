import { type AlgorithmList, listedAlgorithms } from '@svc-trust/credentials';
import {
  CONTENT_ENCRYPTIONS,
  type EncryptionJwk,
  type JsonObject,
  publishEncryptionKey,
  type SignatureAlgorithm,
} from '@svc-trust/crypto';
import { isLanguageTag } from '@svc-trust/runtime';
import type { VerificationRequest } from '@svc-trust/verifications';
import * as z from 'zod';

const names = z.array(z.string()).min(1).optional();
const formats = z.record(
  z.string(),
  z.looseObject({ 'sd-jwt_alg_values': names, 'kb-jwt_alg_values': names, alg: names }),
);

export const clientMetadataFile = z
  .looseObject({
    client_id: z.string().min(1).optional(),
    client_name: z.string().optional(),
    logo_uri: z.string().optional(),
    version: z.string().optional(),
    vp_formats: formats.optional(),
    vp_formats_supported: formats.optional(),
    jwks: z
      .looseObject({
        keys: z.array(
          z.looseObject({ d: z.never({ error: 'a private key must not be published' }).optional() }),
        ),
      })
      .optional(),
    encrypted_response_enc_values_supported: z.array(z.enum(CONTENT_ENCRYPTIONS)).min(1).optional(),
  })
  .superRefine((file, context) => {
    for (const name of Object.keys(file)) {
      const tag = name.split('#')[1];
      if (tag === undefined || isLanguageTag(tag)) continue;
      context.addIssue({
        code: 'custom',
        path: [name],
        message: 'what follows "#" must be a language tag, such as de-CH',
      });
    }
  });

type ClientMetadataFile = z.infer<typeof clientMetadataFile>;

const PLACEHOLDER = /\$\{(client-id|VERIFIER_DID)\}/g;

export class ClientMetadata {
  /** The file's formats as OpenID4VP 1.0 spells them. */
  private readonly supported: { 'dc+sd-jwt': Record<AlgorithmList, string[]> };
  private readonly document: JsonObject;

  constructor(
    private readonly file: ClientMetadataFile,
    private readonly verifierDid: string,
  ) {
    const given = file.vp_formats_supported ?? file.vp_formats ?? {};
    const lists = given['dc+sd-jwt'] ?? given['vc+sd-jwt'];
    // Early files list their algorithms under the format jwt_vp.
    const listOf = (list: AlgorithmList): string[] => lists?.[list] ?? given.jwt_vp?.alg ?? ['ES256'];
    this.supported = {
      'dc+sd-jwt': {
        'sd-jwt_alg_values': listOf('sd-jwt_alg_values'),
        'kb-jwt_alg_values': listOf('kb-jwt_alg_values'),
      },
    };
    this.document = this.render(verifierDid);
  }

  /** The file as it is, with its placeholders and the required members filled in. */
  documentFor(did: string): JsonObject {
    return did === this.verifierDid ? this.document : { ...this.render(did), client_id: did };
  }

  inlineFor(
    { profile, verifierDid }: VerificationRequest,
    encryptionKey: EncryptionJwk | undefined,
  ): JsonObject {
    return {
      ...(profile === 'svc' ? this.documentFor(verifierDid) : { vp_formats_supported: this.supported }),
      ...(encryptionKey && {
        jwks: { keys: [publishEncryptionKey(encryptionKey)] },
        encrypted_response_enc_values_supported:
          this.file.encrypted_response_enc_values_supported ?? CONTENT_ENCRYPTIONS,
      }),
    };
  }

  algorithms(list: AlgorithmList): SignatureAlgorithm[] {
    return listedAlgorithms(this.supported, list) ?? [];
  }

  private render(did: string): JsonObject {
    const file = JSON.parse(JSON.stringify(this.file).replace(PLACEHOLDER, () => did)) as ClientMetadataFile;
    return {
      client_id: did,
      version: '1.0',
      ...(!file.vp_formats && { vp_formats_supported: this.supported }),
      ...file,
    };
  }
}
