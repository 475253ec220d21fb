// The pages that say one thing, and offer a way on.
import { type ApiError, html, type Markup } from '@svc-trust/http';
import { describeRefusal, PageRefusal, technicalDetail } from '@svc-trust/web';
import type { Response } from 'express';
import { type MessageKey, t } from '../messages';
import type { Failure } from '../presentations/failures';
import { ProtocolRefusal } from '../provider/hand-over';
import type { SignIn } from '../sign-in';
import type { Visit } from '../visits/visit';
import { goBackButton, siteName } from './site';

const PROTOCOL_REFUSALS: Partial<Record<string, MessageKey>> = {
  invalid_client: 'refusal.unknownClient',
  invalid_redirect_uri: 'refusal.unknownRedirect',
  sign_in_ended: 'refusal.ended',
};

const lead = (text: string): Markup => html`<p class="lead">${text}</p>`;
const ways = (...choices: Markup[]): Markup => html`<div class="row">${choices}</div>`;

export function sendHomePage({ site }: SignIn, res: Response): void {
  site.send(res, { title: t('home.title'), body: lead(t('home.text')) });
}

export function sendSignedOutPage({ site }: SignIn, res: Response): void {
  site.send(res.status(200), { title: t('logout.title'), body: lead(t('logout.text')) });
}

export function sendFailurePage({ site }: SignIn, res: Response, visit: Visit, failure: Failure): void {
  const retry = html`<form method="post" action="${visit.path}/retry">
    <button>${t('way.retry')}</button>
  </form>`;
  const back = goBackButton(visit, t('way.back', { site: siteName(visit.client) }));
  const body = visit.progress.isGivenUp
    ? [lead(t('failure.givenUp')), ways(back)]
    : [lead(t(`failure.${failure}`)), ways(retry, back)];
  site.send(res, { title: t('failure.title'), body });
}

function waysOn({ settings }: SignIn, res: Response, { status }: ApiError): Markup {
  const [{ method, path, originalUrl }, visit] = [res.req, res.locals.visit as Visit | undefined];
  const isOutage = status >= 429;
  // The same address, which may hold the wallet's code.
  const retry =
    isOutage &&
    method === 'GET' &&
    html`<a class="button" href="?${originalUrl.replace(/^[^?]*\??/, '')}">${t('way.retry')}</a>`;
  if (visit) {
    const again = retry || html`<a class="button" href="${visit.path}">${t('way.sameBrowser')}</a>`;
    return ways(again, goBackButton(visit, t('way.back', { site: siteName(visit.client) }), { isOutage }));
  }
  // Without the sign-in's state, there is no OAuth answer to give, but there is still the site.
  const client = settings.SIGN_IN_CONFIG_FILE.clients.find(({ id }) => path.startsWith(`/sign-in/${id}/`));
  const home = client && new URL('/', client.redirect_uris[0]).href;
  return ways(
    retry,
    client && html`<a class="button quiet" href="${home}">${t('way.back', { site: siteName(client) })}</a>`,
  );
}

function explain(refusal: ApiError, isInVisit: boolean): { title: string; body: Markup } {
  const title = t('refusal.title');
  if (refusal instanceof PageRefusal) return { title, body: lead(refusal.message) };
  if (refusal.status === 503 && isInVisit)
    return { title: t('failure.title'), body: lead(t('failure.unavailable')) };
  if (!(refusal instanceof ProtocolRefusal)) return describeRefusal(refusal);
  const sentence = t(PROTOCOL_REFUSALS[String(refusal.code)] ?? 'refusal.badRequest');
  return { title, body: [lead(sentence), technicalDetail(`${String(refusal.code)}: ${refusal.message}`)] };
}

export function sendErrorPage(signIn: SignIn, res: Response, refusal: ApiError): void {
  const visit = res.locals.visit as Visit | undefined;
  const { title, body } = explain(refusal, visit !== undefined);
  const address = res.req.method === 'POST' ? visit?.path : undefined;
  signIn.site.send(res, { title, body: [body, waysOn(signIn, res, refusal)], address });
}
