import { type Markup, type Html, html, type Page } from '@svc-trust/http';
import { currentLanguage, LANGUAGES } from './languages';
import { t } from './messages';

const DATES = new Map(
  LANGUAGES.map((language) => [
    language,
    // Plain "en" would put the month first.
    new Intl.DateTimeFormat(language === 'en' ? 'en-GB' : language, { dateStyle: 'medium', timeZone: 'UTC' }),
  ]),
);

export function date(given: Date | string): Html {
  const time = new Date(given);
  return html`<time datetime="${time.toISOString()}">${DATES.get(currentLanguage())?.format(time)}</time>`;
}

export type Tone = 'good' | 'waiting' | 'bad' | 'plain';

export const badge = (text: string, tone: Tone = 'plain'): Html =>
  html`<span class="badge ${tone}">${text}</span>`;

export function tabs(
  label: string,
  links: readonly { href: string; label: string }[],
  current: string | undefined,
): Html {
  const items = links.map(
    (link) =>
      html`<a href="${link.href}" ${link.href === current && html`aria-current="page"`}>${link.label}</a>`,
  );
  return html`<nav class="tabs" aria-label="${label}">${items}</nav>`;
}

export function emptyState(heading: string, advice: Markup): Html {
  return html`<div class="empty">
    <strong>${heading}</strong>
    <p>${advice}</p>
  </div>`;
}

/** On a phone each row becomes a block, with the column's name before each value. */
export function table(columns: readonly string[], rows: readonly (readonly Markup[])[]): Html {
  const cells = (row: readonly Markup[]): Html[] =>
    row.map((cell, index) => html`<td data-label="${columns[index]}">${cell}</td>`);
  return html`<table>
    <thead>
      <tr>
        ${columns.map((column) => html`<th scope="col">${column}</th>`)}
      </tr>
    </thead>
    <tbody>
      ${rows.map(
        (row) =>
          html`<tr>
            ${cells(row)}
          </tr>`,
      )}
    </tbody>
  </table>`;
}

export function facts(pairs: readonly (readonly [string, Markup])[]): Html {
  return html`<dl class="facts">
    ${pairs.map(
      ([name, value]) =>
        html`<div>
          <dt>${name}</dt>
          <dd>${value}</dd>
        </div>`,
    )}
  </dl>`;
}

export function copyable(id: string, label: string, text: string): Html {
  const value = html`<code id="${id}">${text}</code>`;
  const button = html`<button
    type="button"
    class="quiet"
    data-copy="${id}"
    data-copied="${t('copy.done')}"
    aria-label="${t('copy.label', { label })}"
    hidden
  >
    ${t('copy.button')}
  </button>`;
  return html`<div class="copyable">${value}${button}</div>`;
}

export function codeList(items: readonly string[], none: string): Markup {
  return items.length === 0
    ? none
    : html`<ul class="plain">
        ${items.map((item) => html`<li><code>${item}</code></li>`)}
      </ul>`;
}

/** What cannot be undone takes a second click, after its consequence has been said. */
export function confirmation(summary: string, consequence: string, form: Html, open = false): Html {
  return html`<details ${open && 'open'}>
    <summary>${summary}</summary>
    <p>${consequence}</p>
    ${form}
  </details>`;
}

export function pager(
  label: string,
  { number, totalPages }: Page<unknown>['page'],
  hrefOf: (page: number) => string,
): Markup {
  if (totalPages <= 1) return undefined;
  return html`<nav class="pager" aria-label="${label}">
    ${number > 0 && html`<a href="${hrefOf(number - 1)}">${t('pager.previous')}</a>`}
    <span>${t('pager.position', { number: number + 1, total: totalPages })}</span>
    ${number + 1 < totalPages && html`<a href="${hrefOf(number + 1)}">${t('pager.next')}</a>`}
  </nav>`;
}
