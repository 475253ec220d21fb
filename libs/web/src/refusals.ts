import { ApiError, type Html, html } from '@svc-trust/http';
import { t } from './messages';

/** A refusal whose message is a whole sentence in the visitor's language. */
export class PageRefusal extends ApiError {}

const KNOWN_STATUSES = [401, 403, 404, 409, 413, 429, 500, 503] as const;

/** What another service or a library has said. It is English, and meant for whoever helps the visitor. */
export const technicalDetail = (detail: string): Html =>
  html`<p class="hint detail">${t('refusal.detail')} <span lang="en">${detail}</span></p>`;

export function describeRefusal(refusal: ApiError): { title: string; body: Html } {
  const kind = KNOWN_STATUSES.find((status) => status === refusal.status) ?? 'other';
  const isWorded = refusal instanceof PageRefusal;
  // A 404 has no detail, so that a page does not tell what exists.
  const detail = !isWorded && kind !== 404 && technicalDetail(refusal.message);
  return {
    title: t(`refusal.${kind}.title`),
    body: html`<p class="lead">${isWorded ? refusal.message : t(`refusal.${kind}.text`)}</p>
      ${detail}`,
  };
}
