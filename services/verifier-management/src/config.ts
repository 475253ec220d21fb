import { managementRule, managementSettings } from '@svc-trust/http';
import { chainSettings } from '@svc-trust/identities';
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
import { identityRule, PROFILE_NAMES } from '@svc-trust/verifications';

export const schema = defineSettings(
  {
    ...commonSettings,
    ...managementSettings,
    EXTERNAL_URL: required(
      parse.baseUrl,
      'The public https base at which wallets reach /oid4vp of verifier-oid4vp.',
    ),
    VERIFIER_DID: optional(
      parse.hostedDid,
      "The verifier's DID. A verifier needs a DID, a certificate, or both.",
    ),
    X509_CERTIFICATE_CHAIN: {
      ...chainSettings.X509_CERTIFICATE_CHAIN,
      help: 'The same as verifier-oid4vp has. With VERIFIER_DID it can be left out, and is then learnt from that service.',
    },
    VERIFIER_PROFILE: defaulted(
      parse.oneOf(PROFILE_NAMES),
      'svc',
      'The wire profile of a request that names none: svc, oid4vp-1.0 (strict OpenID4VP 1.0 wallets), haip (EU wallets) or eu-age.',
    ),
    DEEPLINK_SCHEMA: optional(parse.uriScheme, "The scheme of deeplinks, in place of the profile's."),
    VERIFICATION_TTL_SEC: defaulted(parse.integer(1), '900', 'How long a verification waits for the wallet.'),
  },
  [identityRule, managementRule, mustBeHttps('EXTERNAL_URL')],
);

export type Config = ValuesOf<typeof schema.settings>;
