import { providerSettings } from '@svc-trust/openid';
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
import { brandingSettings, siteOrigin } from '@svc-trust/web';

export const schema = defineSettings(
  {
    ...commonSettings,
    EXTERNAL_URL: required(siteOrigin, 'The public https origin of the portal.'),
    PORTAL_NAME: brandingSettings.name,
    PORTAL_LOGO_FILE: brandingSettings.logo,
    PORTAL_COLOR: brandingSettings.color,
    ...providerSettings('/sign-in/callback'),
    OPERATOR_CLAIM: required(
      parse.text,
      'The claim that marks an operator, such as roles or realm_access.roles.',
    ),
    OPERATOR_CLAIM_VALUE: required(parse.text, 'The value that this claim must be, or hold.'),
    SESSION_TTL_SEC: defaulted(parse.integer(1), '28800', 'How long a sign-in lasts.'),
    INVITATION_TTL_SEC: defaulted(parse.integer(1), '604800', 'How long an invitation code works.'),
    REGISTRY_URL: required(parse.baseUrl, "The base at which the portal reaches the registry's /management."),
    OPERATOR_TOKEN: secret(
      required(
        parse.list(parse.bearerSecret),
        "The registry's OPERATOR_TOKEN. Of several, the first is sent.",
      ),
    ),
    REGISTRY_AUTHORING_URL: optional(
      parse.baseUrl,
      'The base of the authoring APIs that partners are shown, if not REGISTRY_URL.',
    ),
    REGISTRY_TOKEN_URL: optional(
      parse.baseUrl,
      'The token URL that partners are shown, if not /oauth/token under that base.',
    ),
    TRUST_LIST_URL: required(
      parse.baseUrl,
      "The base at which the portal reaches the trust list's /management.",
    ),
    TRUST_LIST_API_KEY: secret(
      optional(
        parse.list(parse.bearerSecret),
        "The trust list's MANAGEMENT_API_KEYS, if it has them. Of several, the first is sent.",
      ),
    ),
  },
  [mustBeHttps('EXTERNAL_URL'), mustBeHttps('OIDC_ISSUER_URL')],
);

export type Config = ValuesOf<typeof schema.settings>;
