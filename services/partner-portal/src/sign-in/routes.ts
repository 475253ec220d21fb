import { randomToken } from '@svc-trust/crypto';
import { messageOf } from '@svc-trust/encoding';
import { ApiError, traceOf, trustedPolicy } from '@svc-trust/http';
import type { RequestHandler } from 'express';
import { redirectTo } from '../pages/notices';
import type { Portal } from '../portal';
import { personOf, providerOf } from './provider';

const SIGN_IN_TTL_SEC = 600;

const failed = (reason: string): ApiError =>
  new ApiError(400, 'sign_in_failed', `the sign-in did not succeed: ${reason}`);

export function signIn({ settings, sessions, log, outbound }: Portal): {
  start: RequestHandler;
  finish: RequestHandler;
} {
  const provider = providerOf(settings, outbound.fetchUnder(trustedPolicy));
  const start: RequestHandler = async (req, res) => {
    const { next } = req.query;
    // Only our own plain paths, so that a link cannot send someone on to another site.
    const returnTo =
      typeof next === 'string' && /^(\/[\w-]{1,50}){1,6}$/.test(next) && !next.startsWith('/sign-')
        ? next
        : '/';
    const secrets = { state: randomToken(), nonce: randomToken(), codeVerifier: randomToken() };
    const url = await provider.signInUrl(secrets);
    await sessions.start(res, 'sign-in', { ...secrets, returnTo }, SIGN_IN_TTL_SEC);
    res.redirect(303, url);
  };

  const finish: RequestHandler = async (req, res) => {
    const begun = await sessions.end(req, res, 'sign-in');
    if (!begun) throw failed('it took too long, or began in another browser');
    await provider.discover();
    const claims = await provider.claimsFrom(req.originalUrl, begun).catch((error: unknown) => {
      log.warn('a sign-in failed', {
        error: messageOf(error),
        code: (error as { error?: unknown }).error,
        ...traceOf(res),
      });
      throw failed('the sign-in service refused it, or its answer could not be verified');
    });
    await sessions.end(req, res, 'session');
    await sessions.start(
      res,
      'session',
      { person: personOf(claims, settings), csrfToken: randomToken() },
      settings.SESSION_TTL_SEC,
    );
    res.redirect(303, begun.returnTo);
  };
  return { start, finish };
}

export function signOut({ sessions }: Portal): RequestHandler {
  return async (req, res) => {
    await sessions.end(req, res, 'session');
    redirectTo(res, '/', 'signed-out');
  };
}
