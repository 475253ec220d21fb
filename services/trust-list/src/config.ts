import { managementRule, managementSettings } from '@svc-trust/http';
import { methodBelongsTo, signingRule, signingSettings } from '@svc-trust/identities';
import {
  commonSettings,
  defaulted,
  defineSettings,
  identitySettings,
  optional,
  parse,
  required,
  secret,
  type ValuesOf,
} from '@svc-trust/settings';
import { statusListSettings } from '@svc-trust/status-lists';
import { submissionKey } from './queries/submitters';

export const schema = defineSettings(
  {
    ...commonSettings,
    ...identitySettings,
    ...managementSettings,
    ...signingSettings,
    ...statusListSettings,
    TRUST_ANCHOR_DID: required(parse.did, 'The DID of the governing body that signs the statements.'),
    DID_VERIFICATION_METHOD: required(
      parse.verificationMethod,
      "The id of the DID's assertion key that signs.",
    ),
    SIGNING_KEY: secret(
      optional(parse.signingKey, 'The P-256 private key of DID_VERIFICATION_METHOD, as PEM or JWK.'),
    ),
    STATEMENT_VALIDITY_SEC: defaulted(
      parse.integer(4),
      '15552000',
      'The lifetime of a 2.0 statement that has no valid_until. It is signed again after a quarter of that.',
    ),
    QUERY_SUBMISSION_KEYS: secret(
      optional(
        parse.list(submissionKey),
        'The keys with which verifiers register their queries, separated by commas: <DID>=<key>, or a key alone for any DID.',
      ),
    ),
  },
  [
    managementRule,
    signingRule('SIGNING_KEY'),
    methodBelongsTo('DID_VERIFICATION_METHOD', 'TRUST_ANCHOR_DID'),
  ],
);

export type Config = ValuesOf<typeof schema.settings>;
