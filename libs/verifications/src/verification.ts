import type { DcqlQuery, PresentationDefinition } from '@svc-trust/credentials';
import type { JsonObject } from '@svc-trust/encoding';
import type { TrustAnchor } from '@svc-trust/trust';
import { type Profile, PROFILES } from './profiles';

export const RESPONSE_MODES = ['direct_post', 'direct_post.jwt'] as const;

export const MAX_PRESENTATIONS = 20;

export type State = 'PENDING' | 'SUCCESS' | 'FAILED';

/** What the business system asked for. It is fixed at creation, so a later change of settings does not reach it. */
export interface VerificationRequest {
  profile: Profile;
  externalUrl: string;
  verifierDid: string;
  /** Absent for a plain request object. Where `kid` or `keyId` is absent, the configured one is meant. */
  signing?: { kid?: string; keyId?: string };
  responseMode: (typeof RESPONSE_MODES)[number];
  nonce: string;
  state: string;
  dcqlQuery?: DcqlQuery;
  presentationDefinition?: PresentationDefinition;
  acceptedIssuerDids: string[];
  trustAnchors: TrustAnchor[];
  purpose?: JsonObject;
  redirectUri?: string;
  /** What is allowed in the request, but probably a mistake. */
  warnings?: string[];
}

export interface WalletResponse {
  error_code: string | null;
  error_description: string | null;
  /** Disclosed claims by credential query id or input descriptor id. */
  credential_subject_data: Record<string, JsonObject[]> | null;
}

/** The presentations as the wallet sent them. */
export interface Evidence {
  vp_token: unknown;
  presentation_submission?: unknown;
}

export interface Outcome {
  walletResponse: WalletResponse;
  evidence?: Evidence;
}

export function clientIdOf({ profile, verifierDid }: VerificationRequest): string {
  return PROFILES[profile].clientIdPrefix + verifierDid;
}

export function requestObjectUrl(id: string, { externalUrl }: VerificationRequest): string {
  return `${externalUrl}/oid4vp/api/request-object/${id}`;
}
