import { outboxRule, outboxSettings } from '@svc-trust/events';
import { managementRule, managementSettings } from '@svc-trust/http';
import { methodBelongsTo, signingRule, signingSettings } from '@svc-trust/identities';
import {
  commonSettings,
  defaulted,
  defineSettings,
  mustBeHttps,
  optional,
  parse,
  required,
  secret,
  type ValuesOf,
} from '@svc-trust/settings';
import { statusListSettings } from '@svc-trust/status-lists';
import { metadataFile } from './metadata/metadata-file';

export const schema = defineSettings(
  {
    ...commonSettings,
    ...managementSettings,
    ...signingSettings,
    ...outboxSettings,
    ...statusListSettings,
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
    APPLICATION_NAME: optional(
      parse.text,
      'The name that wallets show, if the metadata file has no display.',
    ),
    METADATA_CONFIG_FILE: required(
      parse.jsonFile(metadataFile),
      "The path of the issuer's OpenID4VCI metadata.",
    ),
    ISSUER_ID: required(parse.did, "The issuer's DID."),
    DID_SDJWT_VERIFICATION_METHOD: required(
      parse.verificationMethod,
      'The id of the assertion key that signs credentials.',
    ),
    SDJWT_KEY: secret(
      optional(parse.signingKey, 'The P-256 private key that signs credentials, as PEM or JWK.'),
    ),
    DID_STATUS_LIST_VERIFICATION_METHOD: required(
      parse.verificationMethod,
      'The id of the assertion key that signs status lists.',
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
  },
  [
    managementRule,
    outboxRule,
    mustBeHttps('EXTERNAL_URL'),
    signingRule('SDJWT_KEY', 'STATUS_LIST_KEY'),
    methodBelongsTo('DID_SDJWT_VERIFICATION_METHOD', 'ISSUER_ID'),
    methodBelongsTo('DID_STATUS_LIST_VERIFICATION_METHOD', 'ISSUER_ID'),
  ],
);

export type Config = ValuesOf<typeof schema.settings>;
