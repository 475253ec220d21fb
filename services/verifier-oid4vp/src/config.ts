import { outboxRule, outboxSettings } from '@svc-trust/events';
import {
  certificateRule,
  certificateSettings,
  methodBelongsTo,
  signingRule,
  signingSettings,
} from '@svc-trust/identities';
import {
  commonSettings,
  defaulted,
  defineSettings,
  identitySettings,
  inflationSettings,
  optional,
  parse,
  type Rule,
  secret,
  SWIYU_VERIFIER_SETTINGS,
  type ValuesOf,
} from '@svc-trust/settings';
import { refreshSettings, trustedListsFile } from '@svc-trust/trusted-lists';
import { clientMetadataFile, DID_PLACEHOLDERS } from './requests/client-metadata-file';

const settings = {
  ...commonSettings,
  ...identitySettings,
  ...signingSettings,
  ...certificateSettings,
  ...outboxSettings,
  ...inflationSettings,
  EXTERNAL_URL: optional(
    parse.baseUrl,
    'The public base of this service. If it has a path, the routes are served under it too.',
  ),
  VERIFIER_DID: optional(
    parse.hostedDid,
    "The verifier's DID. A verifier needs a DID, a certificate, or both.",
  ),
  DID_VERIFICATION_METHOD: optional(
    parse.verificationMethod,
    'With VERIFIER_DID: the id of its key that signs request objects.',
  ),
  SIGNING_KEY: secret(
    optional(parse.signingKey, 'The P-256 private key of DID_VERIFICATION_METHOD, as PEM or JWK.'),
  ),
  OPENID_CLIENT_METADATA_FILE: optional(
    parse.jsonFile(clientMetadataFile, DID_PLACEHOLDERS),
    'The path of the client metadata: name, logo and algorithms. Without it, ES256 and no name.',
  ),
  TRUSTED_LISTS_FILE: optional(
    parse.jsonFile(trustedListsFile),
    'The path of a JSON file of the trusted lists that verifications can name.',
  ),
  ...refreshSettings,
  API_VERSION_HEADER: defaulted(
    parse.headerName,
    'SVC-API-Version',
    'The header in which a wallet names its API version.',
  ),
  VERIFICATION_RESULT_TTL_SEC: defaulted(parse.integer(1), '3600', 'How long a result can be read.'),
  MAX_SUBMISSION_BYTES: defaulted(
    parse.integer(1024, 21 * 1024 * 1024),
    '4194304',
    "The size limit of a wallet's answer, also once inflated. The default takes any credential of our issuer. The Swiss profile recommends the most: 22020096.",
  ),
  STATUS_LIST_CACHE_TTL_MILLI: defaulted(
    parse.integer(0),
    '0',
    'How old a status list may be. With 0, a revocation stops the very next verification.',
  ),
};

export type Config = ValuesOf<typeof settings>;

/** Only a verifier with nothing but a certificate does without these. */
const didRule: Rule<Config> = (values, isGiven, warn) => {
  const names = ['VERIFIER_DID', 'DID_VERIFICATION_METHOD'] as const;
  if (isGiven('X509_CERTIFICATE_CHAIN') && ![...names, 'SIGNING_KEY' as const].some(isGiven)) return [];
  return [
    ...names
      .filter((name) => !isGiven(name))
      .map((name) => ({ detail: `${name}: not set`, remedy: settings[name].help })),
    ...signingRule('SIGNING_KEY')(values, isGiven, warn),
  ];
};

export const schema = defineSettings(
  settings,
  [outboxRule, didRule, certificateRule, methodBelongsTo('DID_VERIFICATION_METHOD', 'VERIFIER_DID')],
  SWIYU_VERIFIER_SETTINGS,
);
