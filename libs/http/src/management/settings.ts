import { optional, parse, type Rule, secret, type ValuesOf } from '@svc-trust/settings';

export const managementSettings = {
  NODE_ENV: optional(parse.text, 'With production, MANAGEMENT_AUTH must be set.'),
  MANAGEMENT_AUTH: optional(
    parse.oneOf(['none', 'api-key', 'oauth']),
    'How callers of /management are authenticated: none (the default outside production), api-key or oauth.',
  ),
  MANAGEMENT_API_KEYS: secret(
    optional(parse.list(parse.bearerSecret), 'For api-key: the accepted keys, separated by commas.'),
  ),
  MANAGEMENT_READ_API_KEYS: secret(
    optional(parse.list(parse.bearerSecret), 'For api-key: further keys, which allow only GET.'),
  ),
  MANAGEMENT_OAUTH_ISSUER: optional(parse.text, 'For oauth: the iss that access tokens must have.'),
  MANAGEMENT_OAUTH_AUDIENCE: optional(parse.text, 'For oauth: the aud that access tokens must have.'),
  MANAGEMENT_OAUTH_JWKS_URL: optional(parse.url('https', 'http'), "For oauth: the URL of the issuer's keys."),
  MANAGEMENT_OAUTH_CLAIM: optional(
    parse.text,
    'For oauth: the claim that says who may manage, such as scope, roles or realm_access.roles.',
  ),
  MANAGEMENT_OAUTH_CLAIM_VALUE: optional(parse.text, 'For oauth: the value that this claim must be or hold.'),
  MANAGEMENT_OAUTH_READ_CLAIM_VALUE: optional(
    parse.text,
    'For oauth: a value of that claim which allows only GET.',
  ),
};

export type ManagementValues = ValuesOf<typeof managementSettings>;

const NEEDED = {
  none: [],
  'api-key': ['MANAGEMENT_API_KEYS'],
  oauth: ['MANAGEMENT_OAUTH_ISSUER', 'MANAGEMENT_OAUTH_AUDIENCE', 'MANAGEMENT_OAUTH_JWKS_URL'],
} as const;

const GO_TOGETHER = [
  ['MANAGEMENT_OAUTH_CLAIM', 'MANAGEMENT_OAUTH_CLAIM_VALUE'],
  ['MANAGEMENT_OAUTH_CLAIM_VALUE', 'MANAGEMENT_OAUTH_CLAIM'],
  ['MANAGEMENT_OAUTH_READ_CLAIM_VALUE', 'MANAGEMENT_OAUTH_CLAIM'],
] as const;

const OF_A_MODE = [
  ...Object.values(NEEDED).flat(),
  'MANAGEMENT_READ_API_KEYS',
  ...GO_TOGETHER.flat(),
] as const;

export const managementRule: Rule<ManagementValues> = (
  { NODE_ENV, MANAGEMENT_AUTH: mode },
  isGiven,
  warn,
) => {
  if (mode === 'oauth' && !isGiven('MANAGEMENT_OAUTH_CLAIM'))
    warn('MANAGEMENT_OAUTH_CLAIM: not set, so every token of that issuer and audience may manage everything');
  if (mode) {
    const needs = [
      ...NEEDED[mode].map((name) => [`MANAGEMENT_AUTH is ${mode}`, name] as const),
      ...GO_TOGETHER.filter(([given]) => isGiven(given)).map(
        ([given, name]) => [`${given} is`, name] as const,
      ),
    ];
    return needs
      .filter(([, name]) => !isGiven(name))
      .map(([reason, name]) => ({
        detail: `${name}: not set, but ${reason}`,
        remedy: managementSettings[name].help,
      }));
  }
  if (isGiven('MANAGEMENT_AUTH')) return [];
  // Keys without a mode would leave the API open while its operator believes it is closed.
  const hint = NODE_ENV === 'production' ? 'NODE_ENV is production' : OF_A_MODE.find(isGiven)?.concat(' is');
  return hint
    ? [
        {
          detail: `MANAGEMENT_AUTH: not set, but ${hint}`,
          remedy: 'Choose api-key or oauth, or none for an open API.',
        },
      ]
    : [];
};
