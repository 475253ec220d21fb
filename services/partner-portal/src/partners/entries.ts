import type { IdentifierEntry, StatusListEntry } from '@svc-trust/client';
import { type Markup, html, optionalQuery, type Page, queryReader } from '@svc-trust/http';
import type { RequestHandler } from 'express';
import * as z from 'zod';
import { Membership } from '../members/membership';
import { badge, date, emptyState, pager, table } from '../pages/components';
import type { Portal } from '../portal';

const STATES = {
  EMPTY: badge('Nothing uploaded', 'waiting'),
  PUBLISHED: badge('Published', 'good'),
  DEACTIVATED: badge('Deactivated', 'bad'),
};

const pageNumber = optionalQuery(z.int(), (chain) =>
  chain.isInt({ min: 0, max: 10_000 }).withMessage('must be a page number').toInt(),
);
const readPageNumbers = queryReader({ dids: pageNumber, lists: pageNumber });

function identifierRow({
  state,
  did,
  identifier_registry_url: url,
  updated_at: updatedAt,
}: IdentifierEntry): Markup[] {
  return [
    html`<code>${did ?? url}</code>`,
    STATES[state],
    date(updatedAt),
    did && html`<a href="${url}/did.jsonl">did.jsonl</a>`,
  ];
}

function statusListRow({
  state,
  did,
  statusRegistryUrl: url,
  updated_at: updatedAt,
}: StatusListEntry): Markup[] {
  return [html`<code>${url}</code>`, STATES[state], date(updatedAt), did && html`<a href="${url}">Token</a>`];
}

export function showEntries(portal: Portal): RequestHandler {
  return async (req, res) => {
    const membership = await Membership.require(portal, req, res, 'viewer');
    const { dids = 0, lists = 0 } = await readPageNumbers(req);
    const [identifiers, statusLists] = await Promise.all([
      portal.registry.identifiers(membership.partnerId, dids),
      portal.registry.statusLists(membership.partnerId, lists),
    ]);
    const listing = <Entry>(
      first: string,
      { content, page }: Page<Entry>,
      row: (entry: Entry) => Markup[],
      hrefOf: (page: number) => string,
    ): Markup =>
      page.totalElements > 0 && [
        table([first, 'State', 'Updated', 'Public link'], content.map(row)),
        pager(`Pages: ${first}`, page, hrefOf),
      ];
    membership.sendPage('/entries', {
      body: html`<p>What your applications have published in the registry. Anyone can read it.</p>
        <h2>Identifiers</h2>
        ${
          listing(
            'DID or reserved URL',
            identifiers,
            identifierRow,
            (page) => `?dids=${page}&lists=${lists}`,
          ) ||
          emptyState(
            'No identifiers yet',
            html`An application with the identifier API reserves an entry, makes a log with
              <code>didtoolbox create</code>, and uploads it.`,
          )
        }
        <h2>Status lists</h2>
        ${
          listing('Status list', statusLists, statusListRow, (page) => `?dids=${dids}&lists=${page}`) ||
          emptyState(
            'No status lists yet',
            'An issuer with the status API creates them. You need one only to revoke credentials.',
          )
        }`,
    });
  };
}
