import { FORMAT_NAMES, type FormatName, MDOC_FORMAT, SD_JWT_VC_FORMATS } from '@svc-trust/credentials';
import { CONTENT_ENCRYPTIONS, type JweRecipient } from '@svc-trust/crypto';
import { SWISS_PROFILE_VERSIONS } from '@svc-trust/trust';

export const RESPONSE_MODES = ['direct_post', 'direct_post.jwt'] as const;
export type ResponseMode = (typeof RESPONSE_MODES)[number];

/** How `client_id` names the verifier: OpenID4VP 1.0, section 5.9.3. */
export const CLIENT_ID_PREFIXES = [
  'decentralized_identifier',
  'x509_hash',
  'x509_san_dns',
  'redirect_uri',
] as const;
export type ClientIdPrefix = (typeof CLIENT_ID_PREFIXES)[number];

/** The first is the default. */
type Choice<Value> = readonly [Value, ...Value[]];

/** How requests and answers look on the wire. No code asks for a profile by its name. */
export interface WireOptions {
  clientIdPrefixes: Choice<ClientIdPrefix>;
  /** `client_id_scheme`, which drafts of OpenID4VP have in place of a prefix. */
  clientIdScheme?: 'did';
  deeplinkScheme: string;
  signed: Choice<boolean>;
  /** Whether the deeplink has the request's URL, or the request itself. */
  passedBy: 'reference' | 'value';
  responseModes: Choice<ResponseMode>;
  formats: readonly FormatName[];
  takesPresentationExchange: boolean;
  /** What a request holds of the client metadata. */
  clientMetadata: 'whole file' | 'formats only' | 'name and logo';
  /** The content encryptions that a request lists and an answer may use, whatever the client metadata says. */
  encryptions?: readonly JweRecipient['enc'][];
  profileVersion?: string;
  /** Whether a request carries the statements of Trust Protocol 2.0. */
  carriesStatements?: boolean;
  /** Its wallets fetch a request by GET, present one credential, and sign no transaction. They cannot read a port in a DID. */
  hasSimpleWallets?: boolean;
  declinesWithoutState?: boolean;
  refusesSelfSigned?: boolean;
  /** Whether a credential that is bound to a key needs its proof, even where the query waives it. */
  provesEveryBinding?: boolean;
  /** The body with which a submission is accepted, unless there is a redirect. */
  acknowledgement: 'empty' | 'JSON object';
}

export const PROFILE_NAMES = ['svc', 'oid4vp-1.0', 'swiss', 'haip', 'eu-age'] as const;
export type Profile = (typeof PROFILE_NAMES)[number];

const FINAL: WireOptions = {
  clientIdPrefixes: ['decentralized_identifier', 'x509_hash', 'x509_san_dns'],
  deeplinkScheme: 'openid4vp',
  signed: [true],
  passedBy: 'reference',
  responseModes: RESPONSE_MODES,
  formats: FORMAT_NAMES,
  takesPresentationExchange: false,
  clientMetadata: 'formats only',
  acknowledgement: 'JSON object',
};

export const PROFILES: Record<Profile, WireOptions> = {
  svc: {
    ...FINAL,
    clientIdPrefixes: ['decentralized_identifier'],
    clientIdScheme: 'did',
    deeplinkScheme: 'svc-verify',
    signed: [false, true],
    takesPresentationExchange: true,
    clientMetadata: 'whole file',
    acknowledgement: 'empty',
  },
  'oid4vp-1.0': FINAL,
  swiss: {
    ...FINAL,
    clientIdPrefixes: ['decentralized_identifier'],
    responseModes: ['direct_post.jwt'],
    formats: SD_JWT_VC_FORMATS,
    clientMetadata: 'name and logo',
    encryptions: ['A256GCM'],
    profileVersion: SWISS_PROFILE_VERSIONS.verification,
    carriesStatements: true,
    hasSimpleWallets: true,
    declinesWithoutState: true,
  },
  haip: {
    ...FINAL,
    clientIdPrefixes: ['x509_hash'],
    deeplinkScheme: 'haip-vp',
    responseModes: ['direct_post.jwt'],
    formats: ['dc+sd-jwt', MDOC_FORMAT],
    encryptions: CONTENT_ENCRYPTIONS,
    refusesSelfSigned: true,
    provesEveryBinding: true,
  },
  'eu-age': {
    ...FINAL,
    clientIdPrefixes: ['redirect_uri'],
    deeplinkScheme: 'av',
    signed: [false],
    passedBy: 'value',
    responseModes: ['direct_post'],
    formats: [MDOC_FORMAT],
    provesEveryBinding: true,
  },
};
