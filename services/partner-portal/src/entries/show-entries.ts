import type { IdentifierEntry, StatusListEntry } from '@svc-trust/client';
import { type Html, html, type Markup, optionalQuery, type Page, queryReader } from '@svc-trust/http';
import { badge, date, emptyState, pager, table } from '@svc-trust/web';
import type { RequestHandler, Response } from 'express';
import * as z from 'zod';
import { Membership } from '../members/membership';
import { t } from '../messages';
import { postForm } from '../pages/forms';
import type { Portal } from '../portal';

const TONES = { EMPTY: 'waiting', PUBLISHED: 'good', DEACTIVATED: 'bad' } as const;

const pageNumber = optionalQuery(z.int(), (chain) =>
  chain.isInt({ min: 0, max: 10_000 }).withMessage('must be a page number').toInt(),
);
const readPageNumbers = queryReader({ dids: pageNumber, lists: pageNumber });

export const entryBadge = (state: keyof typeof TONES): Html => badge(t(`entries.${state}`), TONES[state]);

export const publishButton = (res: Response, membership: Membership): Html =>
  postForm(res, membership.path('/entries'), html`<button>${t('publish.title')}</button>`);

function identifierRow(membership: Membership, entry: IdentifierEntry): Markup[] {
  const { id, state, did, identifier_registry_url: url } = entry;
  const action = html`<a href="${membership.path(`/entries/${id}`)}"
    >${t(did ? 'publish.change' : 'entries.continue')}</a
  >`;
  return [
    html`<code>${did ?? url}</code>`,
    entryBadge(state),
    date(entry.updated_at),
    did && html`<a href="${url}/did.jsonl">did.jsonl</a>`,
    ...(membership.may('developer') ? [state !== 'DEACTIVATED' && action] : []),
  ];
}

function statusListRow({
  state,
  did,
  statusRegistryUrl: url,
  updated_at: updatedAt,
}: StatusListEntry): Markup[] {
  return [
    html`<code>${url}</code>`,
    entryBadge(state),
    date(updatedAt),
    did && html`<a href="${url}">${t('entries.token')}</a>`,
  ];
}

function listing<Entry>(
  [name, ...more]: [string, ...string[]],
  { content, page }: Page<Entry>,
  row: (entry: Entry) => Markup[],
  hrefOf: (page: number) => string,
): Markup {
  const columns = [name, t('label.state'), t('label.updated'), t('entries.link'), ...more];
  return (
    page.totalElements > 0 && [
      table(columns, content.map(row)),
      pager(t('entries.pages', { name }), page, hrefOf),
    ]
  );
}

export function showEntries(portal: Portal): RequestHandler {
  return async (req, res) => {
    const membership = await Membership.require(portal, req, res, 'viewer');
    const mayPublish = membership.may('developer');
    const { dids = 0, lists = 0 } = await readPageNumbers(req);
    const [identifiers, statusLists] = await Promise.all([
      portal.registry.identifiers(membership.partnerId, dids),
      portal.registry.statusLists(membership.partnerId, lists),
    ]);
    const shownDids = listing(
      [t('entries.didColumn'), ...(mayPublish ? [t('label.action')] : [])],
      identifiers,
      (entry) => identifierRow(membership, entry),
      (page) => `?dids=${page}&lists=${lists}`,
    );
    const shownLists = listing(
      [t('entries.statusList')],
      statusLists,
      statusListRow,
      (page) => `?dids=${dids}&lists=${page}`,
    );
    const advice = t(mayPublish ? 'entries.noIdentifiersAdvice' : 'applications.askDeveloper');
    membership.sendPage('/entries', {
      body: html`<p>${t('entries.lead')}</p>
        <h2>${t('entries.identifiers')}</h2>
        ${shownDids || emptyState(t('entries.noIdentifiers'), advice)}
        ${mayPublish && publishButton(res, membership)}
        <h2>${t('entries.statusLists')}</h2>
        ${shownLists || emptyState(t('entries.noStatusLists'), t('entries.noStatusListsAdvice'))}`,
    });
  };
}
