import { managementRule, managementSettings } from '@svc-trust/http';
import {
  commonSettings,
  defaulted,
  defineSettings,
  mustBeHttps,
  optional,
  parse,
  required,
  type ValuesOf,
} from '@svc-trust/settings';
import { PROFILE_NAMES } from '@svc-trust/verifications';

export const schema = defineSettings(
  {
    ...commonSettings,
    ...managementSettings,
    EXTERNAL_URL: required(
      parse.baseUrl,
      'The public https base at which wallets reach /oid4vp of verifier-oid4vp.',
    ),
    VERIFIER_DID: required(parse.did, "The verifier's DID."),
    VERIFIER_PROFILE: defaulted(
      parse.oneOf(PROFILE_NAMES),
      'svc',
      'The wire profile of a request that names none: svc, or oid4vp-1.0, which strict OpenID4VP 1.0 wallets need.',
    ),
    DEEPLINK_SCHEMA: optional(parse.uriScheme, "The scheme of deeplinks, in place of the profile's."),
    VERIFICATION_TTL_SEC: defaulted(parse.integer(1), '900', 'How long a verification waits for the wallet.'),
  },
  [managementRule, mustBeHttps('EXTERNAL_URL')],
);

export type Config = ValuesOf<typeof schema.settings>;
