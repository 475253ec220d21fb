import { type ApiError, type Html, html } from '@svc-trust/http';
import { CONTENT_POLICY, describeRefusal, type Frame, Site, tabs } from '@svc-trust/web';
import type { Response } from 'express';
import type { Config } from '../config';
import { t } from '../messages';
import { sessionOf } from '../sign-in/guards';
import { postForm } from './forms';
import { noticeIn } from './notices';

export type PageContent = Omit<Frame, 'header'>;

export function portalSite(settings: Config): Site {
  return new Site({
    origin: settings.EXTERNAL_URL,
    name: settings.PORTAL_NAME,
    logo: settings.PORTAL_LOGO_FILE,
    color: settings.PORTAL_COLOR,
    remembersRequestedLanguage: true,
    headers: {
      // The sign-in starts from a link, so no form ever leads to another site.
      'content-security-policy': `${CONTENT_POLICY}; form-action 'self'`,
      'cross-origin-opener-policy': 'same-origin',
    },
  });
}

function header(res: Response): Frame['header'] {
  const person = sessionOf(res)?.person;
  const forOperator = [
    { href: '/operator', label: t('frame.requests') },
    { href: '/operator/protected-types', label: t('types.title') },
    { href: '/operator/non-compliance', label: t('frame.flags') },
  ];
  const links = [
    { href: '/', label: t(person ? 'frame.partners' : 'frame.home') },
    { href: '/directory', label: t('frame.directory') },
    ...(person?.isOperator ? forOperator : []),
  ];
  const current = links.findLast(({ href }) => res.req.path.startsWith(href));
  return {
    subtitle: t('frame.subtitle'),
    home: '/',
    account: person
      ? [
          html`<span>${person.name}</span>`,
          postForm(res, '/sign-out', html`<button class="link">${t('frame.signOut')}</button>`),
        ]
      : html`<a href="/sign-in">${t('frame.signIn')}</a>`,
    navigation: tabs(t('frame.navigation'), links, current?.href),
  };
}

export function sendPage(res: Response, page: PageContent): void {
  const notice = noticeIn(res.req);
  const context = [page.context, notice && html`<p class="notice good" role="status">${notice}</p>`];
  (res.app.locals.site as Site).send(res, { ...page, context, header: header(res) });
}

/** Only our own plain paths, so that a link cannot send someone on to another site. */
export const isOwnPath = (path: unknown): path is string =>
  typeof path === 'string' && /^(\/[\w-]{1,50}){1,6}$/.test(path) && !path.startsWith('/sign-');

export function sendErrorPage(res: Response, refusal: ApiError): void {
  const { method, path, headers } = res.req;
  const from = method === 'GET' ? path : URL.parse(headers.referer ?? '')?.pathname;
  const page = isOwnPath(from) ? from : '/';
  let way: Html = html`<a href="/">${t('frame.toStart')}</a>`;
  if (refusal.status === 401 || refusal.code === 'sign_in_failed')
    way = html`<a class="button" href="/sign-in?next=${encodeURIComponent(page)}"
      >${t('frame.signInToContinue')}</a
    >`;
  else if (method === 'POST' && page !== '/') way = html`<a href="${page}">${t('frame.back')}</a>`;
  const { title, body } = describeRefusal(refusal);
  sendPage(res, { title, body: [body, html`<p>${way}</p>`], address: method === 'POST' ? page : undefined });
}
