import { type ApiError, type Markup, type Html, html } from '@svc-trust/http';
import type { RequestHandler, Response } from 'express';
import type { Portal } from '../portal';
import { sessionOf } from '../sign-in/guards';
import { ASSETS } from './assets';
import { tabs } from './components';
import { postForm } from './forms';
import { noticeIn } from './notices';

export interface PageContent {
  title: string;
  /** What stands above the title, such as a partner's name and tabs. */
  context?: Markup;
  body: Markup;
  /** The page that a reload opens, where this one answers a form. */
  address?: string;
}

// The sign-in starts from a link, so no form ever leads to another site.
const POLICY =
  "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

export function securePages({ settings }: Portal): RequestHandler {
  const headers = {
    'content-security-policy': POLICY,
    'referrer-policy': 'same-origin',
    'cross-origin-opener-policy': 'same-origin',
    ...(settings.EXTERNAL_URL.startsWith('https:') && { 'strict-transport-security': 'max-age=31536000' }),
  };
  return (_req, res, next) => {
    res.set(headers).locals.portalName = settings.PORTAL_NAME;
    next();
  };
}

const OPERATOR_LINKS = [
  { href: '/operator', label: 'Requests' },
  { href: '/operator/protected-types', label: 'Protected types' },
  { href: '/operator/non-compliance', label: 'Non-compliance' },
];

function header(res: Response, portalName: string): Html {
  const person = sessionOf(res)?.person;
  const { path } = res.req;
  const links = [
    { href: '/', label: person ? 'Your partners' : 'Home' },
    { href: '/directory', label: 'Directory' },
    ...(person?.isOperator ? OPERATOR_LINKS : []),
  ];
  return html`<header class="site">
    <div class="wrap">
      <a class="brand" href="/"
        ><img src="${ASSETS.icon.path}" alt="" width="32" height="32" /><strong>${portalName}</strong> Partner
        portal</a
      >
      <div class="account">
        ${person ? [html`<span>${person.name}</span>`, postForm(res, '/sign-out', html`<button class="link">Sign out</button>`)] : html`<a href="/sign-in">Sign in</a>`}
      </div>
    </div>
    <div class="bar">
      <div class="wrap">
        ${tabs('Main', links, links.findLast(({ href }) => path.startsWith(href))?.href)}
      </div>
    </div>
  </header>`;
}

export function sendPage(res: Response, { title, context, body, address }: PageContent): void {
  const portalName = res.locals.portalName as string;
  const notice = noticeIn(res.req);
  const page = html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${res.statusCode === 400 && 'Error: '}${title} – ${portalName}</title>
        <link rel="icon" href="${ASSETS.icon.path}" />
        <link rel="stylesheet" href="${ASSETS.styles.path}" />
        <script type="module" src="${ASSETS.script.path}"></script>
      </head>
      <body ${address && html`data-address="${address}"`}>
        <a class="skip" href="#content">Skip to the content</a>
        ${header(res, portalName)}
        <main id="content" class="wrap">
          ${context} ${notice && html`<p class="notice good" role="status">${notice}</p>`}
          <h1>${title}</h1>
          ${body}
        </main>
        <footer>
          <div class="wrap">${portalName} · Identities, credentials and who may issue them</div>
        </footer>
      </body>
    </html>`;
  res.type('html').send(page.text);
}

const ERROR_TITLES: Record<number, string> = {
  401: 'Please sign in',
  403: 'You may not do this',
  404: 'Page not found',
  429: 'Too many requests',
  500: 'Something went wrong',
  503: 'Not available just now',
};

export function sendErrorPage(res: Response, { status, code, message }: ApiError): void {
  const { method, path } = res.req;
  // One text for all, so that a page does not tell what exists.
  const reason =
    status === 404
      ? 'there is no such page, or it belongs to a partner of which you are not a member'
      : message;
  const way =
    status === 401 || code === 'sign_in_failed'
      ? html`<a class="button" href="/sign-in?next=${encodeURIComponent(method === 'GET' ? path : '/')}"
          >Sign in to continue</a
        >`
      : html`<a href="/">Go to the start page</a>`;
  sendPage(res, {
    title: ERROR_TITLES[status] ?? 'That did not work',
    body: html`<p class="lead">${reason.charAt(0).toUpperCase()}${reason.slice(1)}.</p>
      <p>${way}</p>`,
  });
}
