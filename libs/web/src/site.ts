import { sha256 } from '@svc-trust/crypto';
import { FormatError } from '@svc-trust/encoding';
import { type Html, html, type Markup, type Router } from '@svc-trust/http';
import { parse } from '@svc-trust/settings';
import type { RequestHandler, Response } from 'express';
import SCRIPT from 'script:../page/main.ts';
import { type Asset, type Branding, brandStyles } from './branding';
import { chooseLanguage, currentLanguage, LANGUAGE_NAMES, LANGUAGE_SWITCH, LANGUAGES } from './languages';
import { t } from './messages';
import { ICON, STYLES } from './theme';

export const CONTENT_POLICY =
  "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'";

// A logo in SVG may have styles of its own, and must run no script.
const IMAGE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox";

/** A site's cookies are bound to the whole host, so it needs a host of its own. */
export function siteOrigin(text: string): string {
  const url = parse.baseUrl(text);
  if (url !== new URL(url).origin) throw new FormatError('the URL must have no path');
  return url;
}

export interface SiteOptions extends Branding {
  origin: string;
  /** Beside those that all sites have. */
  styles?: string;
  script?: string;
  headers?: Record<string, string>;
  remembersRequestedLanguage?: boolean;
}

export interface Frame {
  title: string;
  /** What stands in the header: after the name, opposite it, and below it. */
  header?: { subtitle?: string; home?: string; account?: Markup; navigation?: Markup };
  /** What stands above the title. */
  context?: Markup;
  body: Markup;
  /** The page that a reload or the language switch opens, where this one answers a form. */
  address?: string;
}

/** What the portal and the sign-in pages share: the look, the languages, the headers and the frame of each page. */
export class Site {
  private readonly assets = new Map<string, Asset>();
  private readonly head: Html;
  private readonly logo: string;

  constructor(private readonly options: SiteOptions) {
    const { logo = { type: 'svg', body: ICON }, color, styles = '', script } = options;
    const scripts = [SCRIPT, ...(script ? [script] : [])].map((body) => this.add({ type: 'js', body }));
    const sheet = this.add({ type: 'css', body: STYLES + brandStyles(color) + styles });
    this.logo = this.add(logo);
    this.head = html`<link rel="icon" href="${this.logo}" /><link rel="stylesheet" href="${sheet}" />
      ${scripts.map((path) => html`<script type="module" src="${path}"></script>`)}`;
  }

  /** Call it before any other route is added. */
  mount(app: Router): void {
    const { origin, headers, remembersRequestedLanguage = false } = this.options;
    const secure = origin.startsWith('https:');
    const setHeaders: RequestHandler = (_req, res, next) => {
      res.set({ 'content-security-policy': CONTENT_POLICY, 'referrer-policy': 'same-origin', ...headers });
      if (secure) res.set('strict-transport-security', 'max-age=31536000');
      next();
    };
    for (const [path, { type, body }] of this.assets) {
      app.get(path, (_req, res) => {
        res.set({
          'cache-control': 'public, max-age=31536000, immutable',
          ...(type === 'svg' && { 'content-security-policy': IMAGE_POLICY }),
        });
        res.type(type).send(body);
      });
    }
    app.use(setHeaders, chooseLanguage({ secure, remembersRequested: remembersRequestedLanguage }));
  }

  send(res: Response, { title, header = {}, context, body, address }: Frame): void {
    const { name } = this.options;
    const brand = html`<img src="${this.logo}" alt="" /><strong>${name}</strong> ${header.subtitle}`;
    const page = html`<!doctype html>
      <html lang="${currentLanguage()}">
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <title>${res.statusCode === 400 ? t('page.failed', { title }) : title} – ${name}</title>
          ${this.head}
        </head>
        <body ${address && html`data-address="${address}"`}>
          <a class="skip" href="#content">${t('page.skip')}</a>
          <header class="site">
            <div class="wrap">
              ${header.home ? html`<a class="brand" href="${header.home}">${brand}</a>` : html`<span class="brand">${brand}</span>`}
              <div class="account">${header.account}</div>
            </div>
            ${header.navigation && html`<div class="bar"><div class="wrap">${header.navigation}</div></div>`}
          </header>
          <main id="content" class="wrap">
            ${context}
            <h1>${title}</h1>
            ${body}
          </main>
          <footer><div class="wrap">${languageSwitch(res, address)}</div></footer>
        </body>
      </html>`;
    res.type('html').set('content-language', currentLanguage()).send(page.text);
  }

  private add(asset: Asset): string {
    const path = `/assets/${sha256(asset.body).slice(0, 12)}.${asset.type}`;
    this.assets.set(path, asset);
    return path;
  }
}

function languageSwitch(
  { req: { method, originalUrl }, statusCode }: Response,
  address: string | undefined,
): Markup {
  // A form's result may hold a secret that is shown once, and the switch would leave it behind.
  if (method === 'POST' && statusCode < 300) return false;
  // Without an address only the query is given, so that no odd path can lead to another site.
  const path = address ?? (method === 'GET' ? '' : '/');
  const query = new URLSearchParams(path ? '' : originalUrl.replace(/^[^?]*/, ''));
  const links = LANGUAGES.map((tag) => {
    query.set(LANGUAGE_SWITCH, tag);
    const mark = tag === currentLanguage() && html`aria-current="true"`;
    return html`<a href="${path}?${query.toString()}" lang="${tag}" hreflang="${tag}" ${mark}
      >${LANGUAGE_NAMES[tag]}</a
    >`;
  });
  return html`<nav class="tabs" aria-label="${t('page.language')}">${links}</nav>`;
}
