import {
  type DcqlQuery,
  fitsIsoProtocol,
  MDOC_FORMAT,
  type PresentationDefinition,
} from '@svc-trust/credentials';
import type { JsonObject } from '@svc-trust/encoding';
import type { TrustAnchor } from '@svc-trust/trust';
import { type Profile, PROFILES, type ResponseMode } from './profiles';

export const MAX_PRESENTATIONS = 20;

export type State = 'PENDING' | 'SUCCESS' | 'FAILED';

export interface TrustedCertificate {
  /** DER in base64. */
  certificate: string;
  credentialTypes?: string[];
  isoProfile: boolean;
  checkRevocation: boolean;
}

/** Who the verifier says it is. With a certificate or a redirect URI for its name, it has a `clientId` and no DID. */
export type VerifierName =
  | { verifierDid: string; clientId?: undefined; x5c?: undefined }
  | { verifierDid?: undefined; clientId: string; x5c?: string[] };

/** What the business system asked for. It is fixed at creation, so a later change of settings does not reach it. */
export type VerificationRequest = VerifierName & {
  profile: Profile;
  externalUrl: string;
  /** Absent for a plain request object. Where `kid` or `keyId` is absent, the configured one is meant. */
  signing?: { kid?: string; keyId?: string };
  responseMode: ResponseMode;
  nonce: string;
  state: string;
  dcqlQuery?: DcqlQuery;
  presentationDefinition?: PresentationDefinition;
  acceptedIssuerDids: string[];
  trustAnchors: TrustAnchor[];
  acceptedIssuerUrls?: string[];
  trustedCertificates?: TrustedCertificate[];
  trustedLists?: string[];
  /** That of the page which may answer through the Digital Credentials API. */
  origin?: string;
  /** Encoded, as it is sent. */
  transactionData?: string[];
  requestUriMethod?: 'get' | 'post';
  verifierInfo?: JsonObject[];
  /** That of the public query statement in `verifierInfo`, from which the wallet then takes the query. */
  scope?: string;
  /** Names and logos in place of those of the client metadata file. */
  clientMetadata?: Record<string, string>;
  resultClaims?: 'disclosed' | 'requested';
  includesVerifiedIssuer?: boolean;
  reference?: string;
  purpose?: JsonObject;
  redirectUri?: string;
  /** What is allowed in the request, but probably a mistake. */
  warnings?: string[];
};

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
  /** In hex, where there is an mdoc. */
  session_transcript?: string;
}

export interface Outcome {
  walletResponse: WalletResponse;
  evidence?: Evidence;
}

export function clientIdOf({ profile, verifierDid, clientId }: VerificationRequest): string {
  return (
    clientId ?? (PROFILES[profile].clientIdScheme ? verifierDid : `decentralized_identifier:${verifierDid}`)
  );
}

export function requestObjectUrl(
  id: string,
  { externalUrl }: Pick<VerificationRequest, 'externalUrl'>,
): string {
  return `${externalUrl}/oid4vp/api/request-object/${id}`;
}

export const responseUriOf: typeof requestObjectUrl = (id, request) =>
  `${requestObjectUrl(id, request)}/response-data`;

export const isEncrypted = ({ responseMode }: VerificationRequest): boolean =>
  responseMode === 'direct_post.jwt';

export const asksForMdoc = ({ dcqlQuery }: VerificationRequest): boolean =>
  dcqlQuery?.credentials.some(({ format }) => format === MDOC_FORMAT) ?? false;

/** Whether a browser is offered `org-iso-mdoc` too. */
export const offersIsoProtocol = ({ origin, dcqlQuery }: VerificationRequest): boolean =>
  origin !== undefined && dcqlQuery !== undefined && fitsIsoProtocol(dcqlQuery);
