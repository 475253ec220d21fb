/** How requests and answers look on the wire. No code asks for a profile by its name. */
export interface WireOptions {
  /** Stands before the verifier's DID in `client_id`. */
  clientIdPrefix: string;
  /** `client_id_scheme`, which drafts of OpenID4VP have in place of a prefix. */
  clientIdScheme?: 'did';
  deeplinkScheme: string;
  /** Otherwise a request is signed only if the business system asks for that. */
  alwaysSigned: boolean;
  takesPresentationExchange: boolean;
  /** What a request holds of the client metadata. */
  clientMetadata: 'whole file' | 'formats only';
  /** The body with which a submission is accepted, unless there is a redirect. */
  acknowledgement: 'empty' | 'JSON object';
}

export const PROFILE_NAMES = ['svc', 'oid4vp-1.0'] as const;
export type Profile = (typeof PROFILE_NAMES)[number];

export const PROFILES: Record<Profile, WireOptions> = {
  svc: {
    clientIdPrefix: '',
    clientIdScheme: 'did',
    deeplinkScheme: 'svc-verify',
    alwaysSigned: false,
    takesPresentationExchange: true,
    clientMetadata: 'whole file',
    acknowledgement: 'empty',
  },
  'oid4vp-1.0': {
    clientIdPrefix: 'decentralized_identifier:',
    deeplinkScheme: 'openid4vp',
    alwaysSigned: true,
    takesPresentationExchange: false,
    clientMetadata: 'formats only',
    acknowledgement: 'JSON object',
  },
};
