import { selectClaims } from '@svc-trust/credentials';
import { matchesHash, sha256 } from '@svc-trust/crypto';
import { messageOf, quote } from '@svc-trust/encoding';
import type { CommonValues } from '@svc-trust/settings';
import type { Request, RequestHandler } from 'express';
import {
  createRemoteJWKSet,
  customFetch,
  errors,
  type JWTPayload,
  jwtVerify,
  type JWTVerifyGetKey,
} from 'jose';
import type { Logger } from 'winston';
import { ApiError, unavailable } from '../errors';
import { bearerTokenOf, invalidToken } from '../oauth';
import type { Outbound } from '../outbound/fetch';
import { trustedPolicy } from '../outbound/policies';
import { asWebFetch } from '../outbound/web-fetch';
import { traceOf } from '../trace';
import type { ManagementValues } from './settings';

interface AuthenticationOptions {
  settings: ManagementValues & Pick<CommonValues, 'CLOCK_SKEW_SEC'>;
  outbound: Outbound;
  log: Logger;
}

interface Caller {
  /** For the log. It holds no secret. */
  actor:
    | { type: 'anonymous' }
    | { type: 'api-key'; key: string }
    | { type: 'oauth'; sub?: string; client?: unknown };
  /** Why it may only read, if that is so. */
  readOnly?: string;
}

type Identify = (req: Request) => Caller | Promise<Caller>;

const forbidden = (detail: string): ApiError =>
  new ApiError(403, 'insufficient_scope', detail, {
    'www-authenticate': 'Bearer error="insufficient_scope"',
  });

export function authenticateManagement(context: AuthenticationOptions): RequestHandler {
  const { settings, log } = context;
  switch (settings.MANAGEMENT_AUTH) {
    case 'api-key':
      return guard(
        log,
        byKey('API key', settings.MANAGEMENT_API_KEYS ?? [], settings.MANAGEMENT_READ_API_KEYS),
      );
    case 'oauth':
      return guard(log, byAccessToken(context));
    default:
      return guard(log, () => ({ actor: { type: 'anonymous' } }));
  }
}

export function requireKey(log: Logger, keys: readonly string[], what: string): RequestHandler {
  return guard(log, byKey(what, keys));
}

function guard(log: Logger, identify: Identify): RequestHandler {
  return async (req, res, next) => {
    const { actor, readOnly } = await identify(req);
    const { method, originalUrl } = req;
    if (method !== 'GET' && method !== 'HEAD') {
      if (readOnly) throw forbidden(readOnly);
      // Before the change, so that a caller who hangs up leaves none without its line.
      log.info('change', {
        actor,
        method,
        path: originalUrl.slice(0, 300),
        requestId: traceOf(res).requestId,
      });
    }
    next();
  };
}

function byKey(what: string, keys: readonly string[], readKeys: readonly string[] = []): Identify {
  const known = [...keys, ...readKeys].map((key, index) => ({
    hash: sha256(key),
    actor: { type: 'api-key', key: Buffer.from(sha256(key), 'base64url').toString('hex', 0, 4) } as const,
    readOnly:
      index < keys.length ? undefined : 'this key is one of MANAGEMENT_READ_API_KEYS, which allow only GET',
  }));
  return (req) => {
    const given = bearerTokenOf(req, what);
    const caller = known.find(({ hash }) => matchesHash(given, hash));
    if (!caller) throw invalidToken(`the ${what} is not valid`);
    return caller;
  };
}

/** Throws if the token has no right at all. */
function whyReadOnly(payload: JWTPayload, settings: ManagementValues): string | undefined {
  const { MANAGEMENT_OAUTH_CLAIM: name, MANAGEMENT_OAUTH_CLAIM_VALUE: needed } = settings;
  if (!name) return undefined;
  // A claim's name may itself have dots, as namespaced ones do.
  const found = selectClaims(payload, Object.hasOwn(payload, name) ? [name] : name.split('.'));
  // A scope is one text, with spaces between its values. An item of an array counts only as a whole.
  const values = found.flatMap((value) => (typeof value === 'string' ? [value, ...value.split(' ')] : value));
  const holds = (wanted: string | undefined): boolean =>
    wanted !== undefined && values.some((value) => (value === true ? 'true' : value) === wanted);
  if (holds(needed)) return undefined;
  const lack = `the access token's claim ${quote(name)} does not hold ${quote(needed)}`;
  if (holds(settings.MANAGEMENT_OAUTH_READ_CLAIM_VALUE)) return `${lack}, so it allows only GET`;
  throw forbidden(lack);
}

function byAccessToken({ settings, outbound }: AuthenticationOptions): Identify {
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
  return async (req) => {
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
    if (payload.cnf !== undefined && payload.cnf !== null)
      throw invalidToken(
        'the access token is bound to a key (cnf), and this API takes no proof of that; use an unbound one',
      );
    const actor = { type: 'oauth', sub: payload.sub, client: payload.client_id ?? payload.azp } as const;
    return { actor, readOnly: whyReadOnly(payload, settings) };
  };
}
