import { randomToken } from '@svc-trust/crypto';
import { messageOf } from '@svc-trust/encoding';
import { ApiError, traceOf } from '@svc-trust/http';
import type { RequestHandler } from 'express';
import * as oidc from 'openid-client';
import { redirectTo } from '../pages/notices';
import type { Portal } from '../portal';
import { personOf, providerOf } from './provider';

const SIGN_IN_TTL_SEC = 600;
const CALLBACK = '/sign-in/callback';

const failed = (reason: string): ApiError =>
  new ApiError(400, 'sign_in_failed', `the sign-in did not succeed: ${reason}`);

/** The authorization code flow, with PKCE, state and nonce. */
export function signIn({ settings, sessions, log, outbound }: Portal): {
  start: RequestHandler;
  finish: RequestHandler;
} {
  const provider = providerOf(settings, outbound);
  const start: RequestHandler = async (req, res) => {
    const { next } = req.query;
    // Only our own plain paths, so that a link cannot send someone on to another site.
    const returnTo =
      typeof next === 'string' && /^(\/[\w-]{1,50}){1,6}$/.test(next) && !next.startsWith('/sign-')
        ? next
        : '/';
    const [state, nonce, codeVerifier] = [randomToken(), randomToken(), randomToken()];
    const url = oidc.buildAuthorizationUrl(await provider(), {
      redirect_uri: settings.EXTERNAL_URL + CALLBACK,
      scope: settings.OIDC_SCOPE,
      state,
      nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(codeVerifier),
      code_challenge_method: 'S256',
    });
    await sessions.start(res, 'sign-in', { state, nonce, codeVerifier, returnTo }, SIGN_IN_TTL_SEC);
    res.redirect(303, url.href);
  };

  const finish: RequestHandler = async (req, res) => {
    const begun = await sessions.end(req, res, 'sign-in');
    if (!begun) throw failed('it took too long, or began in another browser');
    const config = await provider();
    const url = new URL(CALLBACK + req.originalUrl.replace(/^[^?]*/, ''), settings.EXTERNAL_URL);
    const checks = {
      expectedState: begun.state,
      expectedNonce: begun.nonce,
      pkceCodeVerifier: begun.codeVerifier,
    };
    const readClaims = async (): Promise<oidc.IDToken> => {
      const tokens = await oidc.authorizationCodeGrant(config, url, checks);
      const idToken = tokens.claims();
      if (!idToken) throw new Error('there is no ID token');
      // Many providers give the name and the roles at their userinfo endpoint alone.
      const more = config.serverMetadata().userinfo_endpoint
        ? await oidc.fetchUserInfo(config, tokens.access_token, idToken.sub)
        : {};
      return { ...more, ...idToken };
    };
    const claims = await readClaims().catch((error: unknown) => {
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
