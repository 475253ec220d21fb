import {
  type AlgorithmList,
  DEVICE_MAC_ALGORITHM,
  listedAlgorithms,
  MDOC_FORMAT,
} from '@svc-trust/credentials';
import {
  CONTENT_ENCRYPTIONS,
  coseAlgorithm,
  MDOC_ALGORITHMS,
  SIGNATURE_ALGORITHMS,
  publishEncryptionKey,
  type SignatureAlgorithm,
} from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import { asksForMdoc, isEncrypted, PROFILES, type Verification } from '@svc-trust/verifications';
import { type ClientMetadataFile, DEFAULT_MDOC_LISTS, DID_PLACEHOLDERS } from './client-metadata-file';

const PLACEHOLDER = new RegExp(`\\$\\{(${DID_PLACEHOLDERS.join('|')})\\}`, 'g');

type MdocLists = typeof DEFAULT_MDOC_LISTS;

const nameAndLogoIn = (document: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(document).filter(([name]) => /^(client_name|logo_uri)(#|$)/.test(name)));

export class ClientMetadata {
  /** A MAC is no evidence for a third party, so it is asked for only if the file lists it. Without a list it is still taken. */
  readonly acceptsDeviceMac: boolean;
  private readonly mdocLists: MdocLists;
  /** The file's formats as OpenID4VP 1.0 spells them. */
  private readonly supported: { 'dc+sd-jwt': Record<AlgorithmList, string[]> };
  private readonly document: JsonObject;

  constructor(
    private readonly file: ClientMetadataFile,
    private readonly ownName: string,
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
    const { issuerauth_alg_values: issuer, deviceauth_alg_values: device } = given[MDOC_FORMAT] ?? {};
    this.mdocLists = {
      issuerauth_alg_values: issuer ?? DEFAULT_MDOC_LISTS.issuerauth_alg_values,
      deviceauth_alg_values: device ?? DEFAULT_MDOC_LISTS.deviceauth_alg_values,
    };
    this.acceptsDeviceMac = device?.includes(DEVICE_MAC_ALGORITHM) ?? true;
    this.document = this.render(ownName);
  }

  /** The file as it is, with its placeholders and the required members filled in. */
  documentFor(did: string): JsonObject {
    return did === this.ownName ? this.document : { ...this.render(did), client_id: did };
  }

  inlineFor(
    { request, decryptionKey }: Verification,
    form = PROFILES[request.profile].clientMetadata,
  ): JsonObject {
    const { profile, verifierDid = this.ownName } = request;
    const key = isEncrypted(request) ? decryptionKey : undefined;
    const listed = PROFILES[profile].encryptions ?? this.file.encrypted_response_enc_values_supported;
    return {
      ...(form === 'whole file' ? this.documentFor(verifierDid) : { vp_formats_supported: this.supported }),
      ...(form === 'name and logo' && nameAndLogoIn(this.documentFor(verifierDid))),
      ...request.clientMetadata,
      ...(asksForMdoc(request) && {
        vp_formats_supported: { ...this.supported, [MDOC_FORMAT]: this.shownMdocLists(key !== undefined) },
      }),
      ...(key && {
        jwks: { keys: [publishEncryptionKey(key)] },
        encrypted_response_enc_values_supported: listed ?? CONTENT_ENCRYPTIONS,
      }),
    };
  }

  /** A MAC needs the key of an encrypted response. */
  private shownMdocLists(hasKey: boolean): MdocLists {
    const device = this.mdocLists.deviceauth_alg_values.filter(
      (number) => hasKey || number !== DEVICE_MAC_ALGORITHM,
    );
    return { ...this.mdocLists, deviceauth_alg_values: device.length > 0 ? device : MDOC_ALGORITHMS.ES256 };
  }

  mdocAlgorithms(list: keyof MdocLists): SignatureAlgorithm[] {
    return SIGNATURE_ALGORITHMS.filter((name) =>
      this.mdocLists[list].some((number) => coseAlgorithm(number) === name),
    );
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
