import { matchesHash, sha256 } from '@svc-trust/crypto';
import { messageOf } from '@svc-trust/encoding';
import { type CommonValues, optional, parse, type Rule, secret, type ValuesOf } from '@svc-trust/settings';
import type { RequestHandler } from 'express';
import { createRemoteJWKSet, customFetch, errors, jwtVerify, type JWTVerifyGetKey } from 'jose';
import { ApiError, unavailable } from './errors';
import { bearerTokenOf, invalidToken } from './oauth';
import type { Outbound } from './outbound/fetch';
import { trustedPolicy } from './outbound/policies';
import { asWebFetch } from './outbound/web-fetch';

export const managementSettings = {
  NODE_ENV: optional(parse.text, 'With production, MANAGEMENT_AUTH must be set.'),
  MANAGEMENT_AUTH: optional(
    parse.oneOf(['none', 'api-key', 'oauth']),
    'How callers of /management are authenticated: none (the default outside production), api-key or oauth.',
  ),
  MANAGEMENT_API_KEYS: secret(
    optional(parse.list(parse.bearerSecret), 'For api-key: the accepted keys, separated by commas.'),
  ),
  MANAGEMENT_OAUTH_ISSUER: optional(parse.text, 'For oauth: the iss that access tokens must have.'),
  MANAGEMENT_OAUTH_AUDIENCE: optional(parse.text, 'For oauth: the aud that access tokens must have.'),
  MANAGEMENT_OAUTH_JWKS_URL: optional(parse.url('https', 'http'), "For oauth: the URL of the issuer's keys."),
};

export type ManagementValues = ValuesOf<typeof managementSettings>;

interface AuthenticationOptions {
  settings: ManagementValues & Pick<CommonValues, 'CLOCK_SKEW_SEC'>;
  outbound: Outbound;
}

const NEEDED = {
  none: [],
  'api-key': ['MANAGEMENT_API_KEYS'],
  oauth: ['MANAGEMENT_OAUTH_ISSUER', 'MANAGEMENT_OAUTH_AUDIENCE', 'MANAGEMENT_OAUTH_JWKS_URL'],
} as const;

export const managementRule: Rule<ManagementValues> = ({ NODE_ENV, MANAGEMENT_AUTH: mode }, isGiven) => {
  if (mode) {
    return NEEDED[mode]
      .filter((name) => !isGiven(name))
      .map((name) => ({
        detail: `${name}: not set, but MANAGEMENT_AUTH is ${mode}`,
        remedy: managementSettings[name].help,
      }));
  }
  if (isGiven('MANAGEMENT_AUTH')) return [];
  // Keys without a mode would leave the API open while its operator believes it is closed.
  const hint =
    NODE_ENV === 'production'
      ? 'NODE_ENV is production'
      : Object.values(NEEDED).flat().find(isGiven)?.concat(' is');
  return hint
    ? [
        {
          detail: `MANAGEMENT_AUTH: not set, but ${hint}`,
          remedy: 'Choose api-key or oauth, or none for an open API.',
        },
      ]
    : [];
};

export function requireKey(keys: readonly string[], what: string): RequestHandler {
  const hashes = keys.map(sha256);
  return (req, _res, next) => {
    const given = bearerTokenOf(req, what);
    if (!hashes.some((hash) => matchesHash(given, hash))) throw invalidToken(`the ${what} is not valid`);
    next();
  };
}

export function authenticateManagement(context: AuthenticationOptions): RequestHandler {
  const { settings } = context;
  switch (settings.MANAGEMENT_AUTH) {
    case 'api-key':
      return requireKey(settings.MANAGEMENT_API_KEYS ?? [], 'API key');
    case 'oauth':
      return requireAccessToken(context);
    default:
      return (_req, _res, next) => next();
  }
}

function requireAccessToken({ settings, outbound }: AuthenticationOptions): RequestHandler {
  const keySet = createRemoteJWKSet(new URL(settings.MANAGEMENT_OAUTH_JWKS_URL ?? ''), {
    [customFetch]: asWebFetch(outbound.fetchUnder(trustedPolicy), 4000),
  });
  const findKey: JWTVerifyGetKey = (header, token) =>
    keySet(header, token).catch((error: unknown) => {
      const tokensFault = [
        errors.JWKSNoMatchingKey,
        errors.JWKSMultipleMatchingKeys,
        errors.JOSENotSupported,
      ];
      if (tokensFault.some((kind) => error instanceof kind)) throw error;
      throw unavailable('the keys at MANAGEMENT_OAUTH_JWKS_URL cannot be read', error);
    });
  const options = {
    issuer: settings.MANAGEMENT_OAUTH_ISSUER,
    audience: settings.MANAGEMENT_OAUTH_AUDIENCE,
    clockTolerance: settings.CLOCK_SKEW_SEC,
    requiredClaims: ['exp'],
  };
  return async (req, _res, next) => {
    const { payload } = await jwtVerify(bearerTokenOf(req, 'access token'), findKey, options).catch(
      (error: unknown) => {
        throw error instanceof ApiError
          ? error
          : invalidToken(`the access token is not valid: ${messageOf(error)}`);
      },
    );
    // jose's tolerance covers exp too, which gets no leeway here, and does not cover iat.
    const now = Date.now() / 1000;
    if ((payload.exp ?? 0) <= now) throw invalidToken('the access token has expired');
    if ((payload.iat ?? 0) > now + settings.CLOCK_SKEW_SEC)
      throw invalidToken("the access token's iat is in the future");
    next();
  };
}
