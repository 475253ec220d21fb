// The settings of swiyu 4.x that have no effect here. Someone who switches must not believe that they still do.

/** By name, what to do instead. A name that ends in `*` is a prefix, and `*` in its advice stands for the rest. */
export type ForeignSettings = Readonly<Record<string, string>>;

const each = (names: string, advice: string): ForeignSettings =>
  Object.fromEntries(
    names
      .trim()
      .split(/\s+/)
      .map((name) => [name, advice]),
  );

const NONE = 'there is nothing like it here';

const SHARED: ForeignSettings = {
  ...each(
    'POSTGRES_JDBC POSTGRES_USER POSTGRES_PASSWORD POSTGRES_DB_SCHEMA',
    'use MONGODB_URL, REDIS_URL and AMQP_URL',
  ),
  ...each(
    'SPRING_SECURITY_OAUTH2_* ENABLE_JWT_AUTH',
    'nothing of it protects /management, so use MANAGEMENT_AUTH and MANAGEMENT_OAUTH_ISSUER, _AUDIENCE and _JWKS_URL',
  ),
  ...each(
    'WEBHOOK_CALLBACK_URI WEBHOOK_API_KEY_HEADER WEBHOOK_API_KEY_VALUE',
    'set it on webhook-dispatcher, with WEBHOOK_SECRET',
  ),
  WEBHOOK_INTERVAL: 'webhook-dispatcher sends each event at once',
  HSM_CONFIG_PATH: 'use HSM_MODULE_PATH',
  ...each('HSM_KEY_PIN HSM_STATUS_KEY_PIN', 'HSM_USER_PIN opens all keys'),
  ...each(
    'HSM_USER HSM_HOST HSM_PORT HSM_PASSWORD HSM_PROXY_USER HSM_PROXY_PASSWORD',
    "use HSM_MODULE_PATH, with the vendor's PKCS#11 library",
  ),
  ...each('MONITORING_BASIC_AUTH_*', '/metrics is on OPERATIONS_PORT, which stays private'),
  ...each(
    'APPLICATION_ACCEPTEDREGISTRYHOSTS* APPLICATION_ACCEPTED_REGISTRY_HOSTS*',
    'use ACCEPTED_REGISTRY_HOSTS',
  ),
  SWIYU_TRUST_REGISTRY_API_URL: 'use TRUST_REGISTRY_URL, with TRUST_ANCHOR_DIDS',
  SWIYU_TRUST_REGISTRY_MAX_CACHE_TTL_SECONDS: 'use TRUST_STATEMENT_REFRESH_SEC',
  SWIYU_TRUST_REGISTRY_CLOCK_SKEW_BUFFER_SECONDS: 'use CLOCK_SKEW_SEC',
  SERVER_PORT: 'use PORT',
  'LOGGING_LEVEL_*': 'use LOG_LEVEL',
};

const ANY_OTHER = each(
  'SWIYU_* URL_REWRITE_MAPPING MAX_COMPRESSED_CIPHER_TEXT_LENGTH MAX_DECOMPRESSED_PAYLOAD_LENGTH',
  NONE,
);

export const SWIYU_ISSUER_SETTINGS: ForeignSettings = {
  ...SHARED,
  SWIYU_PARTNER_ID: 'use SVC_PARTNER_ID',
  SWIYU_STATUS_REGISTRY_AUTH_ENABLE_REFRESH_TOKEN_FLOW: 'a refresh token is used whenever there is one',
  'SWIYU_STATUS_REGISTRY_*': 'use SVC_STATUS_REGISTRY_*',
  ...each('APPLICATION_DPOPENFORCE APPLICATION_DPOP_ENFORCE', 'use DPOP_REQUIRED, or ISSUER_PROFILE=swiss'),
  ...each(
    'APPLICATION_ENCRYPTIONENFORCE APPLICATION_ENCRYPTION_ENFORCE',
    'use ENCRYPTION_REQUIRED, or ISSUER_PROFILE=swiss',
  ),
  TRUSTED_ATTESTATION_PROVIDERS: 'list them under dids in KEY_ATTESTERS_FILE',
  JWKS_ALLOWLIST: 'for signed subject data, use SUBJECT_DATA_JWKS',
  DATA_INTEGRITY_ENFORCED: 'plain subject data is always taken; protect /management with MANAGEMENT_AUTH',
  OPENID_CONFIG_FILE: "the authorization server's metadata follows from EXTERNAL_URL",
  ...each('RENEWAL_FLOW_ENABLED ALLOW_TOKEN_REFRESH', 'use issuance.renewable in METADATA_CONFIG_FILE'),
  BUSINESS_ISSUER_RENEWAL_API_ENDPOINT: 'use CLAIMS_CALLBACK_URL, whose request has other fields',
  ALLOW_REFRESH_TOKEN_ROTATION: 'refresh tokens always rotate',
  ENABLE_SIGNED_METADATA: 'metadata is signed whenever a wallet asks for that',
  DEFERRED_OFFER_VALIDITY_SECONDS: 'give deferred_offer_validity_seconds in each offer',
  STATUS_LIST_EXPIRATION_TIME: 'use STATUS_LIST_VALIDITY_SEC',
  DISABLE_STATUS_LIST_SYNCHRONIZATION: 'each change of status is published at once',
  ...each(
    `STATUS_LIST_CACHE_TIME MIN_DEFERRED_OFFER_WAITING_SECONDS ENABLE_VC_HASH_STORAGE NONCE_LIFETIME_S
     VERIFICATION_PROOF_TIME_WINDOW_S CREDENTIAL_OFFER_EXPIRATION_INTERVAL PUBLIC_KEY_CACHE_TTL_MILLI
     ENCRYPTION_METADATA_CACHE_TTL_MILLI REGISTRY_HEALTH_CHECKS_ENABLED IS_INIT_CONTAINER_EXECUTION`,
    NONE,
  ),
  ...ANY_OTHER,
};

/** Its one verifier is two services here, which may share an environment: so neither names what the other reads. */
export const SWIYU_VERIFIER_SETTINGS: ForeignSettings = {
  ...SHARED,
  SWIYU_TRUST_REGISTRY_API_URL: 'use TRUST_REGISTRY_URL, with TRUST_ANCHOR_DIDS, on verifier-management',
  SWIYU_TMS_AUTHORING_URL: 'use TRUST_AUTHORING_URL on verifier-management',
  SWIYU_TMS_OAUTH_TOKEN_URL: 'use TRUST_AUTHORING_TOKEN_URL on verifier-management',
  SWIYU_TMS_OAUTH_CLIENT_ID: 'use TRUST_AUTHORING_CUSTOMER_KEY on verifier-management',
  SWIYU_TMS_OAUTH_CLIENT_SECRET: 'use TRUST_AUTHORING_CUSTOMER_SECRET on verifier-management',
  SWIYU_TMS_BOOTSTRAP_REFRESH_TOKEN: 'use TRUST_AUTHORING_BOOTSTRAP_REFRESH_TOKEN on verifier-management',
  ...each(
    `DATA_CLEAR_PROCESS_INTERVAL_MS VERIFICATION_PROOF_TIME_WINDOW_SEC JWK_CACHE_TTL_MILLI TRUST_CACHE_TTL_MILLI
     ISSUER_PUBLIC_KEY_CACHE_TTL_MILLI SIGNING_KEY_VERIFICATION_ENABLED CALLBACK_HEALTH_ENABLED
     STATUS_REGISTRY_HEALTH_ENABLED IDENTIFIER_REGISTRY_HEALTH_ENABLED`,
    NONE,
  ),
  ...ANY_OTHER,
  ...each(
    'MAX_COMPRESSED_CIPHER_TEXT_LENGTH MAX_DECOMPRESSED_PAYLOAD_LENGTH',
    'use MAX_SUBMISSION_BYTES on verifier-oid4vp',
  ),
};

/** The first entry that fits decides. */
export function adviceOn(name: string, foreign: ForeignSettings): string | undefined {
  for (const [pattern, advice] of Object.entries(foreign)) {
    const prefix = pattern.replace(/\*$/, '');
    if (prefix === pattern ? name === pattern : name.startsWith(prefix))
      return advice.replace('*', () => name.slice(prefix.length));
  }
  return undefined;
}
