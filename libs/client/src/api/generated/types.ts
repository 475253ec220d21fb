// `npm run generate` writes this file from the OpenAPI documents.

/** What is allowed in the request, but probably a mistake. Absent if there is nothing to say. */
export type Warnings = string[];
export type BulkStatus = 'SUSPENDED' | 'ISSUED' | 'REVOKED' | 'CANCELLED';
export type CredentialStatus = 'OFFERED' | 'CANCELLED' | 'READY' | 'ISSUED' | 'SUSPENDED' | 'REVOKED';
/** Finer than the status. IN_PROGRESS and DEFERRED read as OFFERED, and EXPIRED as CANCELLED. */
export type CredentialPhase =
  | 'OFFERED'
  | 'IN_PROGRESS'
  | 'DEFERRED'
  | 'READY'
  | 'ISSUED'
  | 'SUSPENDED'
  | 'REVOKED'
  | 'CANCELLED'
  | 'EXPIRED';
export type WalletEvent = 'credential_accepted' | 'credential_failure' | 'credential_deleted';
export type AnyStatementFormat = 'vc+sd-jwt' | 'dc+sd-jwt' | 'ldp_vc' | 'jwt';
/** An SD-JWT VC, a W3C credential with a Data Integrity proof, or for protocol 2.0 a JWT. */
export type SignedStatement = string | JsonObject;
export type SignedStatements = SignedStatement[];
export type StatementFormat = 'vc+sd-jwt' | 'dc+sd-jwt' | 'ldp_vc';
/** A compact JWT. */
export type StatementToken = string;
export type WebhookEvent =
  | {
      type: 'verification.completed';
      timestamp: string;
      verification_id: string;
      state: 'SUCCESS' | 'FAILED';
    }
  | {
      type: 'credential.status_changed';
      timestamp: string;
      management_id: string;
      status: 'OFFERED' | 'CANCELLED' | 'READY' | 'ISSUED' | 'SUSPENDED' | 'REVOKED';
      phase:
        'IN_PROGRESS' | 'DEFERRED' | 'READY' | 'ISSUED' | 'SUSPENDED' | 'REVOKED' | 'CANCELLED' | 'EXPIRED';
    }
  | {
      type: 'credential.expiring';
      timestamp: string;
      management_id: string;
      expires_at: string;
    };
export type DeliveryState = 'pending' | 'delivered' | 'failed';
export type EventType = 'verification.completed' | 'credential.status_changed' | 'credential.expiring';
export type Subscription = 'identifier' | 'status';
export type WitnessFile = JsonObject[];

export interface ApiErrorDto {
  /** A stable code. */
  error: string | null;
  error_description: string | null;
  /** The field and the cause. */
  detail: string;
}
export interface CredentialQuery {
  id: string;
  format: 'vc+sd-jwt' | 'dc+sd-jwt' | 'mso_mdoc';
  multiple?: boolean;
  meta: {
    /** Required for an SD-JWT VC. */
    vct_values?: string[];
    /** Required for an mdoc. */
    doctype_value?: string;
  };
  claims?: {
    id?: string;
    path: (string | number | null)[];
    values?: (string | number | boolean)[];
    /** For an mdoc: tells the wallet that you will store it. */
    intent_to_retain?: boolean;
  }[];
  claim_sets?: string[][];
  require_cryptographic_holder_binding?: boolean;
  trusted_authorities?: {
    type: 'did' | 'aki' | 'etsi_tl';
    values: string[];
  }[];
}
/** OpenID4VP 1.0 section 6. Members that constrain nothing are kept as annotations. */
export interface DcqlQuery {
  credentials: CredentialQuery[];
  credential_sets?: {
    options: string[][];
    required?: boolean;
  }[];
}
export interface InputDescriptor {
  id: string;
  name?: string;
  purpose?: string;
  format?: JsonObject;
  constraints: {
    id?: string;
    name?: string;
    purpose?: string;
    format?: JsonObject;
    fields?: {
      id?: string;
      name?: string;
      purpose?: string;
      path: string[];
      optional?: boolean;
      filter?: JsonObject;
    }[];
    limit_disclosure?: 'required' | 'preferred';
  };
}
export interface JsonObject {
  [k: string]: unknown;
}
/** It needs someone to trust, and dcql_query or presentation_definition. */
export interface NewVerification {
  /** Issuers that you trust, by their DIDs. */
  accepted_issuer_dids?: string[];
  /** Bodies that you trust to say who may issue. */
  trust_anchors?: TrustAnchor[];
  /** Issuers that you trust, by their https URLs. Their keys are at /.well-known/jwt-vc-issuer. */
  accepted_issuer_urls?: string[];
  /** Certificates under which you trust issuers. */
  trusted_certificates?: TrustedCertificate[];
  /** Lists of such certificates, by their names in TRUSTED_LISTS_FILE. */
  trusted_lists?: string[];
  /** The kind of wallet that will answer. Strict OpenID4VP 1.0 wallets need oid4vp-1.0, the swiyu wallets swiss, and EU wallets haip. The default is VERIFIER_PROFILE. */
  profile?: 'svc' | 'oid4vp-1.0' | 'swiss' | 'haip' | 'eu-age';
  /** Whether the verifier names itself by its DID or by its certificate. Only oid4vp-1.0 has a choice, and takes the DID by default. */
  client_id_prefix?: 'decentralized_identifier' | 'x509_hash' | 'x509_san_dns' | 'redirect_uri';
  /** With post, the wallet may send a nonce of its own, which goes into the signed request. */
  request_uri_method?: 'get' | 'post';
  /** Whether the request is signed. Only svc has a choice, and does not sign by default. */
  jwt_secured_authorization_request?: boolean;
  /** With direct_post.jwt, the wallet encrypts its answer to a key of this verification alone. */
  response_mode?: 'direct_post' | 'direct_post.jwt';
  presentation_definition?: PresentationDefinition;
  dcql_query?: DcqlQuery1;
  /** Replaces settings for this verification alone. */
  configuration_override?: {
    external_url?: string;
    verifier_did?: string;
    verification_method?: string;
    /** A key of SIGNING_KEY_RING, or of the HSM. */
    key_id?: string;
    /** It has no effect: HSM_USER_PIN opens all keys. */
    key_pin?: string;
    /** client_name and logo_uri, also with a language tag, for this request. */
    client_metadata?: {
      [k: string]: string;
    };
  };
  verification_purpose?: VerificationPurpose;
  /** For a wallet on the same device: where it sends the browser afterwards, with a response_code added. */
  redirect_uri?: string;
  /** The origin of your page, if it will ask through the browser's Digital Credentials API. */
  origin?: string;
  /** What the holder approves by presenting. */
  transaction_data?: Transaction[];
  /** Documents about you that are passed to the wallet, such as a registration certificate. */
  verifier_info?: VerifierInfo[];
  /** With requested, only the claims that you asked for are kept, beside iss and the type. No evidence is kept. */
  result_claims?: 'disclosed' | 'requested';
  /** Adds verified_issuer to each credential's claims: a name that, unlike iss, no other issuer can take. */
  include_verified_issuer?: boolean;
  /** Your own text, by which the verification can be found. It is in no event. */
  reference?: string;
}
export interface TrustAnchor {
  /** The DID that signs the statements. */
  did: string;
  /** Where its trust list is. */
  trust_registry_uri: string;
  /** By default issuance under 1.0, and identity under 2.0, where a protected type always needs its right. */
  require?: 'issuance' | 'identity';
  protocol?: '1.0' | '2.0';
}
export interface TrustedCertificate {
  /** PEM: a root, an intermediate or the signer itself. */
  certificate: string;
  /** The vcts and doctypes that it may sign. Without them, any. */
  credential_types?: string[];
  /** Also holds the chain to ISO 18013-5 Annex B: its extensions, lifetimes and country. */
  iso_profile?: boolean;
  /** With false, no certificate revocation list is read. */
  check_revocation?: boolean;
}
/** What you ask for, in the older query language. If you give both queries, the wallet answers one. */
export interface PresentationDefinition {
  id?: string;
  name?: string;
  purpose?: string;
  format?: JsonObject;
  input_descriptors: InputDescriptor[];
}
/** What you ask for. */
export interface DcqlQuery1 {
  credentials: CredentialQuery[];
  credential_sets?: {
    options: string[][];
    required?: boolean;
  }[];
}
/** Why you ask. The wallet shows it. */
export interface VerificationPurpose {
  scope?: string;
  purpose_name?: {
    [k: string]: string;
  };
  purpose_description?: {
    [k: string]: string;
  };
}
/** Its further members are those of its type. */
export interface Transaction {
  type: string;
  credential_ids: string[];
  transaction_data_hashes_alg?: ('sha-256' | 'sha-384' | 'sha-512')[];
}
export interface VerifierInfo {
  format: string;
  data: string | JsonObject;
  credential_ids?: string[];
}
export interface PageInfo {
  size: number;
  number: number;
  totalElements: number;
  totalPages: number;
}
/** Presentation Exchange 2. A constraint that the verifier would not enforce is refused. */
export interface PresentationDefinition1 {
  id?: string;
  name?: string;
  purpose?: string;
  format?: JsonObject;
  input_descriptors: InputDescriptor[];
}
export interface Verification {
  id: string;
  request_nonce: string;
  state: 'PENDING' | 'SUCCESS' | 'FAILED';
  dcql_query?: DcqlQuery;
  presentation_definition?: PresentationDefinition1;
  verification_purpose?: VerificationPurpose1;
  wallet_response: WalletResponse | null;
  /** The presentations as they were received, with include=evidence. */
  evidence?: {
    vp_token: unknown;
    presentation_submission?: unknown;
    /** In hex, for checking an mdoc later. */
    session_transcript?: string;
  };
  verification_url: string;
  verification_deeplink: string;
  /** With an origin: where the page gets its requests, and posts the answer. */
  digital_credentials_url?: string;
  reference?: string;
  warnings?: Warnings;
}
/** Names and descriptions are by language tag, and need a text under "default". Under swiss they are published, with the query. */
export interface VerificationPurpose1 {
  scope?: string;
  purpose_name?: {
    [k: string]: string;
  };
  purpose_description?: {
    [k: string]: string;
  };
}
export interface WalletResponse {
  error_code: string | null;
  error_description: string | null;
  /** The disclosed claims, by the id of their credential query or input descriptor. */
  credential_subject_data: {
    [k: string]: JsonObject[];
  } | null;
}
export interface VerificationPage {
  content: Verification[];
  page: PageInfo;
}
export interface AcceptedBulkChange {
  /** A dry run has none. */
  id?: string;
  matched: number;
}
export interface BulkChange {
  id: string;
  status: BulkStatus;
  /** It is done once the published lists show all of it. */
  state: 'running' | 'done';
  matched: number;
  changed: number;
  skipped: number;
  skipped_by_reason: {
    unchanged: number;
    invalid_transition: number;
    not_found: number;
  };
  /** Up to 20. All are at …/skipped. */
  first_skipped: SkippedCredential[];
  created_at: string;
  done_at: string | null;
}
export interface SkippedCredential {
  id: string;
  reason: 'unchanged' | 'invalid_transition' | 'not_found';
  detail: string;
}
/** As an entry of the metadata file's credential_configurations_supported, with our member issuance. */
export interface CredentialConfiguration {
  [k: string]: unknown;
}
/** A credential must meet all that is given. */
export interface CredentialFilter {
  /** The whole reference. It is never a pattern. */
  reference?: string;
  tag?: string;
  /** A type's id. */
  type?: string;
  status?: CredentialStatus;
  /** Offered at this time or later. An ISO 8601 time, or a day in UTC. */
  created_from?: string;
  /** Offered at this time or earlier. An ISO 8601 time, or a day in UTC. */
  created_until?: string;
  /** Its end is before this time. An ISO 8601 time, or a day in UTC. */
  expires_before?: string;
}
export interface CredentialPage {
  content: CredentialRow[];
  page: PageInfo;
  /** If not, there are more: at most 10000 beyond the page are counted, and none with after. */
  total_is_exact: boolean;
  /** Give it as after, for the next page. The last page has none. */
  next?: string;
}
export interface CredentialRow {
  id: string;
  status: CredentialStatus;
  phase: CredentialPhase;
  metadata_credential_supported_id: string[];
  reference: string | null;
  tags: string[];
  /** The end of the credential. Before it is issued, that is known only if the offer names it. */
  expires_at: string | null;
  /** Whether it was issued, and is past its end. */
  expired: boolean;
  created_at: string;
  issued_at: string | null;
}
export interface CredentialRecord {
  id: string;
  status: CredentialStatus;
  phase: CredentialPhase;
  metadata_credential_supported_id: string[];
  reference: string | null;
  tags: string[];
  /** The end of the credential. Before it is issued, that is known only if the offer names it. */
  expires_at: string | null;
  /** Whether it was issued, and is past its end. */
  expired: boolean;
  created_at: string;
  issued_at: string | null;
  credential_metadata: {
    deferred: boolean;
    'vct#integrity'?: string;
    vct_metadata_uri?: string;
    'vct_metadata_uri#integrity'?: string;
  };
  /** Empty if the certificate signs all its types. */
  issuer_did: string;
  offer_expires_at: string;
  credential_valid_from: string | null;
  credential_valid_until: string | null;
  /** The first of status_lists. */
  status_list: {
    uri: string;
    indexes: number[];
    /** Whether the published lists have the present status. */
    published: boolean;
  } | null;
  status_lists: {
    uri: string;
    indexes: number[];
    /** Whether the published lists have the present status. */
    published: boolean;
  }[];
  /** The first of the issuances. */
  issued: Issuance | null;
  /** One for each type that was collected, and one for each renewal. */
  issuances: Issuance[];
  notification: {
    event: WalletEvent;
    at: string;
  } | null;
  /** The one offer, for clients of swiyu 4.x. */
  credential_offers: OfferRecord[];
}
export interface Issuance {
  at: string;
  credential_configuration_id: string;
  count: number;
}
/** An offer as swiyu 4.x shows it. Its status is our phase. */
export interface OfferRecord {
  status: CredentialPhase;
  metadata_credential_supported_id: string[];
  credential_metadata: {
    deferred: boolean;
    'vct#integrity'?: string;
    vct_metadata_uri?: string;
    'vct_metadata_uri#integrity'?: string;
  };
  /** As JSON text. They are kept only while an order is deferred. */
  holder_jwks: string[];
  offer_expiration_timestamp: number;
  deferred_offer_expiration_seconds: number | null;
  credential_valid_from: string | null;
  credential_valid_until: string | null;
}
export interface CredentialRequest {
  credential_configuration_id?: string;
  /** In its place, if the token came with authorization_details. */
  credential_identifier?: string;
  proofs: {
    jwt?: string[];
    attestation?: string[];
  };
  credential_response_encryption?: JsonObject;
}
export interface CredentialResponse {
  credentials: {
    credential: string;
  }[];
  /** Always there, but under ISSUER_PROFILE=swiss. */
  notification_id?: string;
  /** For the key proofs of the offer's next type. */
  c_nonce?: string;
}
export interface CredentialState {
  status: CredentialStatus;
  phase: CredentialPhase;
}
/** A credential configuration, with its id and source. */
export interface CredentialType {
  id: string;
  /** Only a type that was made by the API can be changed by it. */
  source: 'file' | 'api';
  format?: string;
  issuance?: JsonObject;
  warnings?: Warnings;
  [k: string]: unknown;
}
export interface CredentialTypePage {
  content: CredentialType[];
  page: PageInfo;
}
export interface Deferral {
  transaction_id: string;
  interval: number;
  /** For the key proofs of the offer's next type. */
  c_nonce?: string;
}
export interface KeyUse {
  /** Null for what was signed before keys were recorded. */
  verification_method: string | null;
  status_lists: number;
  /** The credentials or statements that are neither revoked nor past their end, and the open offers that name the key. */
  in_force: number;
}
export interface KeyUses {
  keys: KeyUse[];
}
/** It needs either ids or filter. */
export interface NewBulkChange {
  status: BulkStatus;
  /** Management ids. */
  ids?: string[];
  filter?: CredentialFilter;
  /** Counts what is matched, and changes nothing. */
  dry_run?: boolean;
}
export interface NewOffer {
  /** The ids of the types that are offered. The wallet collects each once. */
  metadata_credential_supported_id: string[];
  /** The claims. The holder can withhold each of them, and in an SD-JWT each nested member and array item too. With SUBJECT_DATA_JWKS, they may come as a JWT that one of those keys has signed. */
  credential_subject_data?: JsonObject | string;
  /** Your own name for it, such as a student number. It need not be unique. */
  reference?: string;
  /** The groups that it belongs to, such as a cohort. */
  tags?: string[];
  /** How long the offer can be collected. Without it, or with 0, OFFER_VALIDITY_SEC decides. An offer also ends at credential_valid_until. */
  offer_validity_seconds?: number;
  /** How long a deferred offer lasts from the wallet's first request for it. Without this, the offer keeps its end. */
  deferred_offer_validity_seconds?: number;
  /** When the credential becomes valid: its nbf. */
  credential_valid_from?: string;
  /** When it expires: its exp. */
  credential_valid_until?: string;
  /** The statusRegistryUrl of lists. The first with room is used. Without one, only a revocable type can be revoked. */
  status_lists?: string[];
  /** With authorization_code, the person signs in first. It is the default if there is a holder_subject. */
  grant?: 'pre-authorized_code' | 'authorization_code';
  /** The sub, at the operator's OpenID provider, of the one person who may collect the offer. */
  holder_subject?: string;
  /** Protects the offer with digits, which you send to the person by another way. Five wrong tries cancel the offer. */
  tx_code?: {
    length?: number;
    description?: string;
  };
  /** All but deferred go into the credential, in the clear. */
  credential_metadata?: {
    /** The credential is issued later. Its claims may come later too. */
    deferred?: boolean;
    'vct#integrity'?: string;
    vct_metadata_uri?: string;
    'vct_metadata_uri#integrity'?: string;
  };
  /** Gives a short deeplink, with credential_offer_uri. The default is OFFER_BY_REFERENCE. */
  offer_by_reference?: boolean;
  configuration_override?: SigningOverride;
}
/** Signs with another DID or key of the key ring. The status list must be of the same DID. */
export interface SigningOverride {
  issuer_did?: string;
  verification_method?: string;
  key_id?: string;
  /** It has no effect: HSM_USER_PIN opens all keys. */
  key_pin?: string;
}
/** maxLength × bits is at most 200,000. Suspension needs 2 bits. */
export interface NewStatusList {
  type?: 'TOKEN_STATUS_LIST';
  maxLength: number;
  config: {
    bits: 1 | 2 | 4 | 8;
    purpose?: string;
  };
  /** That of its credentials. The default is did, or x509 under haip and for an issuer without a DID. */
  signer?: 'did' | 'x509';
  configuration_override?: SigningOverride1;
}
export interface SigningOverride1 {
  issuer_did?: string;
  verification_method?: string;
  key_id?: string;
  /** It has no effect: HSM_USER_PIN opens all keys. */
  key_pin?: string;
}
export interface Nonce {
  c_nonce: string;
}
export interface Notification {
  notification_id: string;
  event: WalletEvent;
}
export interface Offer {
  management_id: string;
  /** The same, for clients of swiyu 4.x. */
  offer_id: string;
  offer_deeplink: string;
  tx_code?: string;
  warnings?: Warnings;
}
export interface OfferCheck {
  /** Why the offer would be refused. It is empty if it would not be. */
  faults: OfferFault[];
  /** The offer that this Idempotency-Key has made already. */
  earlier?: {
    management_id: string;
    phase: CredentialPhase;
  };
  warnings?: Warnings;
}
export interface OfferFault {
  detail: string;
  /** Only idempotency_key_reused has one. */
  code?: string;
  /** The path of the claim that it is about, if that is known. */
  claim?: string[];
}
export interface OfferState {
  status: CredentialPhase;
}
export interface PushedRequest {
  request_uri: string;
  expires_in: number;
}
/** One of the two. */
export interface Revocations {
  indexes?: number[];
  all?: true;
}
export interface SkippedCredentialPage {
  content: SkippedCredential[];
  page: PageInfo;
}
export interface StatusChange {
  id: string;
  status: CredentialStatus;
  phase: CredentialPhase;
  warnings?: Warnings;
}
export interface StatusList {
  id: string;
  statusRegistryUrl: string;
  type: 'TOKEN_STATUS_LIST';
  maxListEntries: number;
  remainingListEntries: number;
  /** How many entries have been handed out. */
  nextFreeIndex: number;
  closed: boolean;
  version: string;
  config: {
    bits: 1 | 2 | 4 | 8;
    purpose: string;
  };
}
export interface StatusListKeyChange {
  configuration_override?: SigningOverride2;
  /** A closed list hands out no more entries. It stays published. */
  closed?: boolean;
}
/** Another key of its DID. An empty one hands the list back to the settings. */
export interface SigningOverride2 {
  issuer_did?: string;
  verification_method?: string;
  key_id?: string;
  /** It has no effect: HSM_USER_PIN opens all keys. */
  key_pin?: string;
}
export interface StatusListPage {
  content: StatusList[];
  page: PageInfo;
}
export interface StatusListRepublication {
  configuration_override?: SigningOverride3;
}
/** Without one, the list keeps its key. */
export interface SigningOverride3 {
  issuer_did?: string;
  verification_method?: string;
  key_id?: string;
  /** It has no effect: HSM_USER_PIN opens all keys. */
  key_pin?: string;
}
export interface WalletToken {
  access_token: string;
  token_type: 'BEARER' | 'DPoP';
  expires_in: number;
  /** For a renewable type, if the wallet has proven a key. */
  refresh_token?: string;
  authorization_details?: {
    type: string;
    credential_configuration_id: string;
    credential_identifiers: string[];
  }[];
}
export interface NewQuerySubmission {
  sub: string;
  purpose_name: {
    [k: string]: string;
  };
  purpose_description: {
    [k: string]: string;
  };
  scope: string;
  query: JsonObject;
  /** The statement is always published at once. */
  waitForPublication?: boolean;
}
export interface NewStatement {
  /** For protocol 1.0: TrustStatementMetadataV1 (orgName), TrustStatementIssuanceV1 (canIssue), TrustStatementVerificationV1 (canVerify), or another of that pattern. For 2.0: identity-trust-statement, protected-issuance-authorization-trust-statement, protected-verification-authorization-trust-statement, verification-query-public-statement, protected-issuance-trust-list-statement, non-compliance-trust-list-statement. */
  type: string;
  /** Required, but for the two lists of 2.0. */
  subject?: string;
  claims: JsonObject;
  format?: AnyStatementFormat;
  valid_from?: string;
  valid_until?: string;
  /** Another statement about the subject. Revoking that revokes this too. */
  follows?: string;
  /** For a list: the current one, as you have read it. If it is no longer current, you get 409. */
  replaces?: string;
}
export interface QuerySubmission {
  id: string;
  status: 'PUBLICATION_SUCCEEDED';
  publicationResult: {
    jti: string;
    jwt: string;
    expiresAt: string;
  };
}
export interface Statement {
  id: string;
  statement: SignedStatement;
  type: string;
  /** Empty for a list. */
  subject: string;
  format: AnyStatementFormat;
  claims: JsonObject;
  active: boolean;
  valid_from: string | null;
  valid_until: string | null;
  revoked_at: string | null;
  created_at: string;
  follows?: string;
}
export interface StatementPage {
  content: Statement[];
  page: PageInfo;
}
export interface StatementTokenPage {
  content: StatementToken[];
  page: PageInfo;
}
export interface StatusListClosing {
  /** A closed list hands out no more entries. It stays published. */
  closed: boolean;
}
export interface Delivery {
  id: string;
  endpoint_id: string;
  event_id: string;
  event: WebhookEvent;
  state: DeliveryState;
  attempts: {
    at: string;
    status: number | null;
    error: string | null;
  }[];
  next_attempt_at: string | null;
  created_at: string;
}
export interface DeliveryPage {
  content: Delivery[];
  page: PageInfo;
}
export interface Endpoint {
  id: string;
  url: string | null;
  /** Null is verification.completed and credential.status_changed. Later types must be named. */
  event_types: EventType[] | null;
  enabled: boolean;
  created_at: string;
}
export interface EndpointChange {
  enabled?: boolean;
  /** Null is verification.completed and credential.status_changed. Later types must be named. */
  event_types?: EventType[] | null;
}
export interface EndpointPage {
  content: Endpoint[];
  page: PageInfo;
}
export interface EndpointWithSecret {
  id: string;
  url: string | null;
  /** Null is verification.completed and credential.status_changed. Later types must be named. */
  event_types: EventType[] | null;
  enabled: boolean;
  created_at: string;
  secret: string;
  former_secret_valid_until?: string;
}
export interface NewEndpoint {
  url: string;
  event_types?: EventType[];
}
export interface Replayed {
  replayed: number;
}
export interface SecretRotation {
  overlap_seconds?: number;
}
export interface Application {
  id: string;
  partner_id: string;
  name: string;
  subscriptions: Subscription[];
  created_at: string;
}
export interface ApplicationChange {
  name?: string;
  subscriptions?: Subscription[];
}
export interface ApplicationPage {
  content: Application[];
  page: PageInfo;
}
export interface ApplicationWithCredentials {
  id: string;
  partner_id: string;
  name: string;
  subscriptions: Subscription[];
  created_at: string;
  customer_key: string;
  customer_secret: string;
  bootstrap_refresh_token: string;
  access_token: string;
}
export interface AuditRecord {
  id: string;
  time: string;
  actor: {
    type: 'operator' | 'application';
    id?: string;
    /** What the operator's client sent as SVC-Acting-For. */
    acting_for?: string;
  };
  action: string;
  partner_id: string;
  subject_id: string;
  details: JsonObject;
  outcome: 'done' | 'unconfirmed';
  request_id: string;
}
export interface AuditRecordPage {
  content: AuditRecord[];
  page: PageInfo;
}
export interface IdentifierEntry {
  id: string;
  identifier_registry_url: string;
  state: 'EMPTY' | 'PUBLISHED' | 'DEACTIVATED';
  did: string | null;
  version_id: string | null;
  created_at: string;
  updated_at: string;
}
export interface IdentifierEntryPage {
  content: IdentifierEntry[];
  page: PageInfo;
}
export interface NewApplication {
  name: string;
  subscriptions: Subscription[];
}
export interface NewIdentifierEntry {
  id: string;
  identifier_registry_url: string;
}
export interface NewPartner {
  name: string;
  contact_email: string;
}
export interface NewStatusListEntry {
  id: string;
  statusRegistryUrl: string;
}
export interface Partner {
  id: string;
  name: string;
  contact_email: string;
  created_at: string;
}
export interface PartnerChange {
  name?: string;
  contact_email?: string;
}
export interface PartnerPage {
  content: Partner[];
  page: PageInfo;
}
export interface StatusListEntry {
  id: string;
  statusRegistryUrl: string;
  state: 'EMPTY' | 'PUBLISHED';
  did: string | null;
  iat: number | null;
  created_at: string;
  updated_at: string;
}
export interface StatusListEntryPage {
  content: StatusListEntry[];
  page: PageInfo;
}
export interface TokenRequest {
  grant_type: 'client_credentials' | 'refresh_token';
  /** The customer key. */
  client_id?: string;
  /** The customer secret. */
  client_secret?: string;
  refresh_token?: string;
}
export interface Tokens {
  access_token: string;
  token_type: 'Bearer';
  expires_in: number;
  refresh_token: string;
  refresh_expires_in: number;
  scope: string;
}
