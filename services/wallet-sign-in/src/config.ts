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
  secret,
  type ValuesOf,
} from '@svc-trust/settings';
import { brandingSettings, siteOrigin } from '@svc-trust/web';
import { configFile } from './config-file/clients';

const oauthSettings = {
  VERIFIER_OAUTH_TOKEN_URL: required(
    parse.url('https', 'http'),
    "The token URL, if the verifier's MANAGEMENT_AUTH is oauth.",
  ),
  VERIFIER_OAUTH_CLIENT_ID: required(parse.text, "This service's client id there."),
  VERIFIER_OAUTH_CLIENT_SECRET: secret(required(parse.text, "That client's secret.")),
  VERIFIER_OAUTH_PARAMETERS: optional(
    (text) => Object.fromEntries(new URLSearchParams(text)),
    'Further fields of the token request, such as scope=manage&audience=svc-trust.',
  ),
};

export const schema = defineSettings(
  {
    ...commonSettings,
    EXTERNAL_URL: required(
      siteOrigin,
      'The public https origin of this service, which is its OpenID issuer.',
    ),
    SIGN_IN_CONFIG_FILE: required(
      parse.jsonFile(configFile),
      'The JSON file that lists the clients and the scopes, such as docs/examples/sign-in.json.',
    ),
    SIGN_IN_SUBJECT_KEY: secret(
      optional(
        parse.matching(/^\S{32,}$/, 'at least 32 characters without spaces'),
        'The key from which sub is derived, for scopes with subject_claims. Make it with `openssl rand -base64 32`, and never change it.',
      ),
    ),
    SIGN_IN_TIMEOUT_SEC: defaulted(parse.integer(1, 900), '300', 'How long the page waits for a wallet.'),
    SIGN_IN_TOKEN_TTL_SEC: defaulted(
      parse.integer(1, 86_400),
      '300',
      'How long an ID token and an access token last, and so how long claims are kept.',
    ),
    SIGN_IN_KEY_ROTATION_SEC: defaulted(parse.integer(1), '2592000', 'How long each key signs ID tokens.'),
    SIGN_IN_NAME: brandingSettings.name,
    SIGN_IN_LOGO_FILE: brandingSettings.logo,
    SIGN_IN_COLOR: brandingSettings.color,
    VERIFIER_URL: required(
      parse.baseUrl,
      "The base at which this service reaches verifier-management's /management.",
    ),
    VERIFIER_API_KEY: secret(
      optional(
        parse.list(parse.bearerSecret),
        "The verifier's MANAGEMENT_API_KEYS, if it has them. Of several, the first is sent.",
      ),
    ),
    ...allOptional(oauthSettings),
  },
  [
    mustBeHttps('EXTERNAL_URL'),
    (_, isGiven) =>
      (Object.keys(oauthSettings) as (keyof typeof oauthSettings)[]).some(isGiven)
        ? missingOf(oauthSettings, isGiven)
        : [],
    ({ SIGN_IN_CONFIG_FILE: config }, isGiven) => {
      const scope = config?.scopes.find(({ subjectClaims }) => subjectClaims);
      if (!scope || isGiven('SIGN_IN_SUBJECT_KEY')) return [];
      const detail = `SIGN_IN_SUBJECT_KEY: not set, but the scope ${scope.name} has subject_claims`;
      return [{ detail, remedy: 'Make it with `openssl rand -base64 32`, and never change it.' }];
    },
    ({ SIGN_IN_KEY_ROTATION_SEC: rotation = Infinity, SIGN_IN_TOKEN_TTL_SEC: lifetime = 0 }) => {
      const detail = 'SIGN_IN_KEY_ROTATION_SEC: an ID token would outlast its published key';
      return rotation < lifetime ? [{ detail, remedy: 'Make it at least SIGN_IN_TOKEN_TTL_SEC.' }] : [];
    },
  ],
);

export type Config = ValuesOf<typeof schema.settings>;
