import { outboxRule, outboxSettings, webhookSecret, webhookUrl } from '@svc-trust/events';
import { managementRule, managementSettings } from '@svc-trust/http';
import {
  certificateRule,
  certificateSettings,
  methodBelongsTo,
  signingSettings,
} from '@svc-trust/identities';
import {
  allOptional,
  commonSettings,
  defaulted,
  defineSettings,
  identitySettings,
  inflationSettings,
  mustBeHttps,
  optional,
  parse,
  required,
  secret,
  SWIYU_ISSUER_SETTINGS,
  type ValuesOf,
} from '@svc-trust/settings';
import { MAX_LIST_BITS, statusListSettings } from '@svc-trust/status-lists';
import { trustRegistryRule, trustRegistrySettings } from '@svc-trust/trust-registry';
import { refreshSettings } from '@svc-trust/trusted-lists';
import { attestersFile } from './attestations/attesters-file';
import { redirectUris } from './authorization/redirect-uri';
import {
  callbackRule,
  didRule,
  didSettings,
  profileRule,
  signerRule,
  signInRule,
  signInSettings,
  typesRule,
} from './config-rules';
import { metadataWithDocuments } from './metadata/mounted-documents';
import { subjectDataKeys } from './offers/signed-claims';
import { PROFILE_NAMES } from './profiles';

const settings = {
  ...commonSettings,
  ...identitySettings,
  ...managementSettings,
  ...signingSettings,
  ...certificateSettings,
  ...outboxSettings,
  ...allOptional(didSettings),
  ...allOptional(statusListSettings),
  STATUS_LIST_VALIDITY_SEC: statusListSettings.STATUS_LIST_VALIDITY_SEC,
  REDIS_URL: secret(
    required(
      commonSettings.REDIS_URL.parse,
      'The Redis URL, or those of several Sentinels or Cluster nodes, separated by commas. The issuer keeps its nonces there.',
    ),
  ),
  EXTERNAL_URL: required(
    parse.baseUrl,
    'The public https base at which wallets reach /oid4vci and /.well-known.',
  ),
  APPLICATION_NAME: optional(parse.text, 'The name that wallets show, if the metadata file has no display.'),
  METADATA_CONFIG_FILE: required(metadataWithDocuments, "The path of the issuer's OpenID4VCI metadata."),
  ISSUER_PROFILE: defaulted(
    parse.oneOf(PROFILE_NAMES),
    'svc',
    'Whose wallets to serve: svc, swiss for the swiyu wallets, or haip for EU wallets. It turns on all that they demand.',
  ),
  SDJWT_KEY: secret(
    optional(parse.signingKey, 'The P-256 private key that signs credentials, as PEM or JWK.'),
  ),
  STATUS_LIST_KEY: secret(
    optional(parse.signingKey, 'The P-256 private key that signs status lists, as PEM or JWK.'),
  ),
  HSM_STATUS_KEY_ID: optional(
    parse.text,
    'For pkcs11: the label of the key that signs status lists, if not HSM_KEY_ID.',
  ),
  DEEPLINK_SCHEMA: defaulted(parse.uriScheme, 'openid-credential-offer', 'The scheme of offer deeplinks.'),
  OFFER_BY_REFERENCE: defaulted(
    parse.flag,
    'false',
    'Whether deeplinks carry credential_offer_uri unless an offer says otherwise.',
  ),
  OFFER_VALIDITY_SEC: defaulted(parse.integer(1), '2592000', 'The lifetime of an offer that names none.'),
  OFFER_RETENTION_DAYS: optional(
    parse.integer(1, 36_500),
    'Erases a record this long after its offer has ended, or its credential was revoked or has expired.',
  ),
  EXPIRY_NOTICE_DAYS: defaulted(
    parse.integer(0, 36_500),
    '30',
    "How long before a credential's end the event credential.expiring is sent. With 0, it never is.",
  ),
  DEFERRED_BEARER_TOKEN_TTL_SEC: optional(
    parse.integer(1),
    'The longest that the access token of a deferred offer lasts unless it is bound with DPoP. Without it, as long as the offer.',
  ),
  DPOP_REQUIRED: defaulted(parse.flag, 'false', 'Refuses wallets that do not use DPoP.'),
  ENCRYPTION_REQUIRED: defaulted(
    parse.flag,
    'false',
    'Refuses credential requests and responses that are not encrypted. The metadata file can demand that too.',
  ),
  AUTOMATIC_STATUS_LIST_SIZE: defaulted(
    parse.integer(8, MAX_LIST_BITS / 2),
    '100000',
    'The entries of each status list that the issuer creates by itself. A larger list hides its holders better.',
  ),
  ...allOptional(signInSettings),
  WALLET_REDIRECT_URIS: optional(
    redirectUris,
    'The only addresses at which a sign-in may end, separated by commas. Without it, any that a wallet names.',
  ),
  CLAIMS_CALLBACK_URL: optional(
    webhookUrl('check the signature instead'),
    'Where the business system is asked for claims: when a wallet starts without an offer, and for a renewal.',
  ),
  CLAIMS_CALLBACK_SECRET: secret(
    optional(
      webhookSecret,
      'Signs those requests: 24 to 64 bytes in base64, with or without whsec_ in front.',
    ),
  ),
  WEBHOOK_SECRET: secret(optional(webhookSecret, 'It is used where CLAIMS_CALLBACK_SECRET is not set.')),
  CLAIMS_CALLBACK_TIMEOUT_SEC: defaulted(
    parse.integer(1, 20),
    '5',
    'How long the business system has to answer.',
  ),
  REFRESH_TOKEN_TTL_SEC: defaulted(
    parse.integer(1),
    '31536000',
    'How long a wallet may wait between two renewals.',
  ),
  WALLET_ATTESTERS_FILE: optional(
    parse.jsonFile(attestersFile),
    'The path of a JSON file that says whose wallet attestations count.',
  ),
  WALLET_ATTESTATION_REQUIRED: defaulted(parse.flag, 'false', 'Refuses wallets that bring no attestation.'),
  KEY_ATTESTERS_FILE: optional(
    parse.jsonFile(attestersFile),
    'The path of a JSON file that says whose key attestations count.',
  ),
  SUBJECT_DATA_JWKS: optional(
    subjectDataKeys,
    "A JWK Set, as JSON. With it, an offer's credential_subject_data may be a JWT that one of these keys has signed.",
  ),
  ...trustRegistrySettings,
  ...refreshSettings,
  ...inflationSettings,
};

export type Config = ValuesOf<typeof settings>;

export const schema = defineSettings(
  settings,
  [
    managementRule,
    outboxRule,
    mustBeHttps('EXTERNAL_URL'),
    mustBeHttps('OIDC_ISSUER_URL'),
    didRule,
    certificateRule,
    signerRule,
    methodBelongsTo('DID_SDJWT_VERIFICATION_METHOD', 'ISSUER_ID'),
    methodBelongsTo('DID_STATUS_LIST_VERIFICATION_METHOD', 'ISSUER_ID'),
    signInRule,
    callbackRule,
    profileRule,
    typesRule,
    trustRegistryRule,
  ],
  SWIYU_ISSUER_SETTINGS,
);
