import { managementRule, managementSettings } from '@svc-trust/http';
import { chainSettings } from '@svc-trust/identities';
import {
  allOptional,
  commonSettings,
  defaulted,
  defineSettings,
  missingOf,
  mustBeHttps,
  optional,
  parse,
  required,
  type Rule,
  secret,
  SWIYU_VERIFIER_SETTINGS,
  type ValuesOf,
} from '@svc-trust/settings';
import { trustRegistryRule, trustRegistrySettings } from '@svc-trust/trust-registry';
import { identityRule, PROFILE_NAMES } from '@svc-trust/verifications';

const application = {
  TRUST_AUTHORING_TOKEN_URL: required(parse.baseUrl, "For the Swiss government's registry: its token URL."),
  TRUST_AUTHORING_CUSTOMER_KEY: secret(
    required(parse.text, 'With it: the customer key of an application with the trust API.'),
  ),
  TRUST_AUTHORING_CUSTOMER_SECRET: secret(required(parse.text, "That application's customer secret.")),
  TRUST_AUTHORING_BOOTSTRAP_REFRESH_TOKEN: secret(
    optional(
      parse.text,
      'A refresh token to start with. Without a working one, client credentials are used.',
    ),
  ),
};

const authoringSettings = {
  TRUST_AUTHORING_URL: optional(
    parse.baseUrl,
    'The base URL at which queries and their purposes are registered, if it is not TRUST_REGISTRY_URL.',
  ),
  TRUST_AUTHORING_KEY: secret(
    optional(parse.bearerSecret, 'For our own trust list: one of its QUERY_SUBMISSION_KEYS.'),
  ),
  ...allOptional(application),
};

const authoringRule: Rule<ValuesOf<typeof authoringSettings & typeof trustRegistrySettings>> = (
  _values,
  isGiven,
) => {
  const anyOf = (group: object): string | undefined =>
    (Object.keys(group) as (keyof typeof authoringSettings)[]).find(isGiven);
  const given = anyOf(authoringSettings);
  if (given && !isGiven('TRUST_REGISTRY_URL'))
    return [{ detail: 'TRUST_REGISTRY_URL: not set', remedy: `It is needed with ${given}.` }];
  if (!anyOf(application)) return [];
  if (isGiven('TRUST_AUTHORING_KEY'))
    return [
      {
        detail: `TRUST_AUTHORING_KEY: ${String(anyOf(application))} is set too`,
        remedy: 'Use one of the two ways.',
      },
    ];
  return missingOf(application, isGiven);
};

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
      'The wire profile of a request that names none: svc, oid4vp-1.0 (strict OpenID4VP 1.0 wallets), swiss (the swiyu wallets), haip (EU wallets) or eu-age.',
    ),
    DEEPLINK_SCHEMA: optional(parse.uriScheme, "The scheme of deeplinks, in place of the profile's."),
    VERIFICATION_TTL_SEC: defaulted(parse.integer(1), '900', 'How long a verification waits for the wallet.'),
    API_EXAMPLE_ISSUER_DID: optional(
      parse.hostedDid,
      'The issuer that the example on the API page trusts, so that it can be run as it is. It changes nothing else.',
    ),
    ...trustRegistrySettings,
    ...authoringSettings,
  },
  [identityRule, managementRule, mustBeHttps('EXTERNAL_URL'), trustRegistryRule, authoringRule],
  SWIYU_VERIFIER_SETTINGS,
);

export type Config = ValuesOf<typeof schema.settings>;
