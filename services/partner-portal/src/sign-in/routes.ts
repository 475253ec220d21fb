import { randomToken } from '@svc-trust/crypto';
import { traceOf, trustedPolicy } from '@svc-trust/http';
import { describeSignInFailure } from '@svc-trust/openid';
import { currentLanguage, PageRefusal } from '@svc-trust/web';
import type { RequestHandler } from 'express';
import { type MessageKey, t } from '../messages';
import { isOwnPath } from '../pages/layout';
import { redirectTo } from '../pages/notices';
import type { Portal } from '../portal';
import { acceptForm, sessionOf } from './guards';
import { personOf, providerOf } from './provider';

const SIGN_IN_TTL_SEC = 600;

const failed = (reason: MessageKey): PageRefusal => new PageRefusal(400, 'sign_in_failed', t(reason));

export function signIn({ settings, sessions, log, outbound }: Portal): {
  start: RequestHandler;
  finish: RequestHandler;
} {
  const provider = providerOf(settings, outbound.fetchUnder(trustedPolicy));
  const start: RequestHandler = async (req, res) => {
    const { next } = req.query;
    const returnTo = isOwnPath(next) ? next : '/';
    const secrets = { state: randomToken(), nonce: randomToken(), codeVerifier: randomToken() };
    const url = await provider.signInUrl(secrets, { ui_locales: currentLanguage() });
    await sessions.start(res, 'sign-in', { ...secrets, returnTo }, SIGN_IN_TTL_SEC);
    res.redirect(303, url);
  };

  const finish: RequestHandler = async (req, res) => {
    const begun = await sessions.end(req, res, 'sign-in');
    if (!begun) throw failed('signIn.lost');
    await provider.discover();
    const claims = await provider.claimsFrom(req.originalUrl, begun).catch((error: unknown) => {
      log.warn('a sign-in failed', {
        error: describeSignInFailure(error),
        ...traceOf(res),
      });
      throw failed('signIn.refused');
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

export function signOut(portal: Portal): RequestHandler {
  return async (req, res) => {
    if (sessionOf(res)) {
      await acceptForm(portal, req, res);
      await portal.sessions.end(req, res, 'session');
    }
    redirectTo(res, '/', 'signed-out');
  };
}
