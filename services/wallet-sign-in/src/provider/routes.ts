import type { RequestHandler } from 'express';
import { sendSignedOutPage } from '../pages/notice-pages';
import type { SignIn } from '../sign-in';
import type { HandedOver } from './hand-over';

/** The library builds its URLs and secures its cookies by these headers, which only the settings may decide. */
export function fixOrigin({ settings }: SignIn): RequestHandler {
  const { host, protocol } = new URL(settings.EXTERNAL_URL);
  return (req, _res, next) => {
    Object.assign(req.headers, { 'x-forwarded-host': host, 'x-forwarded-proto': protocol.slice(0, -1) });
    req.url = req.originalUrl = req.url.replace(/^https?:\/\/[^/]*/i, '');
    next();
  };
}

export function speakProtocol(signIn: SignIn): RequestHandler {
  return async (req, res): Promise<void> => {
    await signIn.provider.callback()(req, res);
    const { error, logout } = res.locals as HandedOver;
    if (error) throw error;
    if (!logout) return;
    if (logout.grantId) await signIn.records.erase(logout.grantId);
    if (!logout.returnTo) {
      sendSignedOutPage(signIn, res);
      return;
    }
    const url = new URL(logout.returnTo);
    if (logout.state !== undefined) url.searchParams.set('state', logout.state);
    res.redirect(303, url.href);
  };
}
