import { outboxRule, outboxSettings } from '@svc-trust/events';
import { methodBelongsTo, signingRule, signingSettings } from '@svc-trust/identities';
import {
  commonSettings,
  defaulted,
  defineSettings,
  inflationSettings,
  optional,
  parse,
  required,
  secret,
  type ValuesOf,
} from '@svc-trust/settings';
import { clientMetadataFile, DID_PLACEHOLDERS } from './requests/client-metadata-file';

export const schema = defineSettings(
  {
    ...commonSettings,
    ...signingSettings,
    ...outboxSettings,
    ...inflationSettings,
    EXTERNAL_URL: optional(
      parse.baseUrl,
      'The public base of this service. If it has a path, the routes are served under it too.',
    ),
    VERIFIER_DID: required(parse.did, "The verifier's DID."),
    DID_VERIFICATION_METHOD: required(
      parse.verificationMethod,
      "The id of the DID's key that signs request objects.",
    ),
    SIGNING_KEY: secret(
      optional(parse.signingKey, 'The P-256 private key of DID_VERIFICATION_METHOD, as PEM or JWK.'),
    ),
    OPENID_CLIENT_METADATA_FILE: optional(
      parse.jsonFile(clientMetadataFile, DID_PLACEHOLDERS),
      'The path of the client metadata: name, logo and algorithms. Without it, ES256 and no name.',
    ),
    API_VERSION_HEADER: defaulted(
      parse.headerName,
      'SVC-API-Version',
      'The header in which a wallet names its API version.',
    ),
    VERIFICATION_RESULT_TTL_SEC: defaulted(parse.integer(1), '3600', 'How long a result can be read.'),
    MAX_SUBMISSION_BYTES: defaulted(
      // With more, a submission and its claims would not fit into one MongoDB document.
      parse.integer(1024, 6 * 1024 * 1024),
      '4194304',
      "The size limit of a wallet's answer, also once inflated. The default takes any credential of our issuer.",
    ),
    STATUS_LIST_CACHE_TTL_MILLI: defaulted(
      parse.integer(0),
      '0',
      'How old a status list may be. With 0, a revocation stops the very next verification.',
    ),
  },
  [outboxRule, signingRule('SIGNING_KEY'), methodBelongsTo('DID_VERIFICATION_METHOD', 'VERIFIER_DID')],
);

export type Config = ValuesOf<typeof schema.settings>;
