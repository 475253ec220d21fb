import { managementRule, managementSettings } from '@svc-trust/http';
import { methodBelongsTo, signingRule, signingSettings } from '@svc-trust/identities';
import {
  commonSettings,
  defineSettings,
  optional,
  parse,
  required,
  secret,
  type ValuesOf,
} from '@svc-trust/settings';
import { statusListSettings } from '@svc-trust/status-lists';

export const schema = defineSettings(
  {
    ...commonSettings,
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
  },
  [
    managementRule,
    signingRule('SIGNING_KEY'),
    methodBelongsTo('DID_VERIFICATION_METHOD', 'TRUST_ANCHOR_DID'),
  ],
);

export type Config = ValuesOf<typeof schema.settings>;
