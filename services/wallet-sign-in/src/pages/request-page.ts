import { Html, html, type Markup } from '@svc-trust/http';
import { CONTENT_POLICY, copyable, inCurrentLanguage } from '@svc-trust/web';
import type { Response } from 'express';
import { toString as drawQrCode } from 'qrcode';
import type { ClaimRule, Scope } from '../config-file/scopes';
import { isMessageKey, t } from '../messages';
import { stepsFor } from '../presentations/steps';
import type { SignIn } from '../sign-in';
import type { WalletRequest } from '../visits/store';
import type { Visit } from '../visits/visit';
import { goBackButton, siteName } from './site';

// What the largest QR code holds.
const MAX_QR_BYTES = 2953;

export function statusText(state: 'waiting' | 'answered', { endsAt }: WalletRequest): string {
  const minutes = Math.max(1, Math.ceil((endsAt - Date.now()) / 60_000));
  return state === 'answered' ? t('status.answered') : t('status.waiting', { minutes });
}

function nameOfClaim({ name, label, sources = [] }: Pick<ClaimRule, 'name'> & Partial<ClaimRule>): string {
  if (label) return inCurrentLanguage(label);
  const [, years] = /^age_over_(\d+)$/.exec(name) ?? [];
  const takesEither = sources.some(({ values }) => values?.includes(false));
  if (years) return t(takesEither ? 'request.ageEither' : 'request.age', { years: Number(years) });
  const key = `claim.${name === 'birth_date' ? 'birthdate' : name}`;
  return isMessageKey(key) ? t(key) : name;
}

function whoAsksForWhat({ client, interaction }: Visit, scopes: Scope[]): Html {
  const [site, { host }] = [siteName(client), new URL(String(interaction.params.redirect_uri))];
  const rules = scopes.flatMap(({ claims }) => claims);
  const claims = new Set(
    rules.map((rule) =>
      rule.isOptional ? t('request.optional', { claim: nameOfClaim(rule) }) : nameOfClaim(rule),
    ),
  );
  const withheld = new Set(
    scopes
      .flatMap((scope) => scope.withheld)
      .map((path) => nameOfClaim({ name: String(path.findLast((step) => typeof step === 'string')) })),
  );
  const purposes = new Set(scopes.flatMap(({ purpose }) => (purpose ? inCurrentLanguage(purpose) : [])));
  return html`<p>${t('request.asks', { site, host, count: claims.size })}</p>
    ${
      claims.size > 0 &&
      html`<ul class="asked">
        ${[...claims].map((claim) => html`<li>${claim}</li>`)}
      </ul>`
    }
    ${withheld.size > 0 && html`<p>${t('request.withheld', { site, claims: [...withheld].join(', ') })}</p>`}
    ${scopes.some(({ subjectClaims }) => subjectClaims) && html`<p>${t('request.recognises', { site })}</p>`}
    <h2>${t('request.why')}</h2>
    <p>${[...purposes].join(' ') || t('request.defaultPurpose')}</p>`;
}

async function qrSection(deeplink: string): Promise<Html> {
  const svg =
    deeplink.length <= MAX_QR_BYTES &&
    (await drawQrCode(deeplink, { type: 'svg', errorCorrectionLevel: 'L' }));
  return html`<p>${t('request.scan')}</p>
    ${svg && html`<div class="qr-code" role="img" aria-label="${t('request.qrCode')}">${new Html(svg)}</div>`}
    <details>
      <summary>${t('request.asText')}</summary>
      ${copyable('deeplink', t('request.code'), deeplink)}
    </details>`;
}

/** The script shows the button where the browser has the API. */
async function waysToAnswer({ sameDevice, otherDevice }: WalletRequest, isPhone: boolean): Promise<Markup> {
  const button = html`<p id="browser-api" data-url="${sameDevice.browserApiUrl}" hidden>
      <button type="button">${t('request.browser')}</button>
    </p>
    <div role="alert"><p class="notice waiting" id="no-wallet" hidden>${t('request.noWallet')}</p></div>`;
  const link = html`<p>
    <a id="same-device" class="button ${!isPhone && otherDevice && 'quiet'}" href="${sameDevice.deeplink}"
      >${t('request.link')}</a
    >
  </p>`;
  if (!otherDevice) return [button, link, !isPhone && html`<p>${t('request.noQrCode')}</p>`];
  const qrCode = await qrSection(otherDevice.deeplink);
  if (!isPhone) return [button, qrCode, link];
  return [
    button,
    link,
    html`<details>
      <summary>${t('request.otherDevice')}</summary>
      ${qrCode}
    </details>`,
  ];
}

export async function sendRequestPage(
  { site }: SignIn,
  res: Response,
  visit: Visit,
  request: WalletRequest,
  state: 'waiting' | 'answered',
): Promise<void> {
  const [name, total] = [siteName(visit.client), stepsFor(visit.scopes).length];
  const isPhone = /Mobi|Android/.test(res.req.get('user-agent') ?? '');
  const verifier = URL.parse(request.sameDevice.browserApiUrl ?? '')?.origin ?? '';
  res.set('content-security-policy', `${CONTENT_POLICY}; connect-src 'self' ${verifier}`);
  site.send(res, {
    title: t('request.title', { site: name }),
    context:
      total > 1 &&
      html`<p class="hint">${t('request.step', { number: total - visit.steps.length + 1, total })}</p>`,
    body: html`${whoAsksForWhat(
        visit,
        visit.scopes.filter((scope) => request.scopes.includes(scope.name)),
      )}
      <section id="ways">
        <h2>${t('request.how')}</h2>
        ${await waysToAnswer(request, isPhone)}
      </section>
      <p
        id="status"
        role="status"
        data-url="${visit.path}/status?revision=${visit.revision}"
        data-unreachable="${t('status.unreachable')}"
      >
        ${statusText(state, request)}
      </p>
      <div class="row" id="ways-on">
        <noscript><a class="button" href="${visit.path}">${t('request.continue')}</a></noscript>
        ${goBackButton(visit, t('request.cancel', { site: name }))}
      </div>`,
  });
}
