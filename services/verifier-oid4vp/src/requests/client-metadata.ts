import { type AlgorithmList, listedAlgorithms } from '@svc-trust/credentials';
import {
  CONTENT_ENCRYPTIONS,
  type EncryptionJwk,
  publishEncryptionKey,
  type SignatureAlgorithm,
} from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import { PROFILES, type VerificationRequest } from '@svc-trust/verifications';
import { type ClientMetadataFile, DID_PLACEHOLDERS } from './client-metadata-file';

const PLACEHOLDER = new RegExp(`\\$\\{(${DID_PLACEHOLDERS.join('|')})\\}`, 'g');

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
      ...(PROFILES[profile].clientMetadata === 'whole file'
        ? this.documentFor(verifierDid)
        : { vp_formats_supported: this.supported }),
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
