import {
  type Markup,
  findPage,
  html,
  notFound,
  optionalQuery,
  PAGING,
  pathId,
  queryReader,
} from '@svc-trust/http';
import type { RequestHandler } from 'express';
import * as z from 'zod';
import { flaggedActors } from '../operator/lists';
import { badge, codeList, date, emptyState, facts, pager, table } from '../pages/components';
import { sendPage } from '../pages/layout';
import { nameOf, type Participation, searchable } from '../participation/store';
import { identityFacts, STATE_BADGES } from '../participation/views';
import type { Portal } from '../portal';

const readSearch = queryReader({
  q: optionalQuery(z.string(), (chain) =>
    chain.isLength({ max: 300 }).withMessage('must have at most 300 characters'),
  ),
  ...PAGING,
});

const trustedSince = ({ decidedAt, createdAt }: Participation): Markup => date(decidedAt ?? createdAt);

function row(participant: Participation): Markup[] {
  const { _id, did, preferredLanguage } = participant;
  return [
    html`<a href="/directory/${_id}" lang="${preferredLanguage}">${nameOf(participant)}</a>`,
    html`<code>${did}</code>`,
    trustedSince(participant),
  ];
}

export function showDirectory({ participations }: Portal): RequestHandler {
  return async (req, res) => {
    const { q = '', ...paging } = await readSearch(req);
    // Each word must be there, as text and never as a pattern.
    const words = searchable(q)
      .split(/\s+/)
      .map((word) => ({ searchText: { $regex: word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') } }));
    const { content, page } = await findPage(
      paging,
      participations,
      { state: 'APPROVED', $and: words },
      row,
      {
        sort: { searchText: 1 },
      },
    );
    const nothing = q
      ? emptyState(`No participant matches “${q}”`, 'Try a part of the name, or paste the whole DID.')
      : emptyState(
          'No trusted participants yet',
          'Organisations appear here once the operator has approved them.',
        );
    sendPage(res, {
      title: 'Trusted participants',
      body: html`<p class="lead">Organisations whose identity the operator has confirmed.</p>
        <form class="row search" role="search" action="/directory">
          <label for="q">Search by name or DID</label>
          <input type="search" id="q" name="q" value="${q}" maxlength="300" />
          <button>Search</button>
        </form>
        ${content.length > 0 ? table(['Organisation', 'DID', 'Trusted since'], content) : nothing}
        ${pager('Pages of participants', page, (number) => `/directory?q=${encodeURIComponent(q)}&page=${number}`)}`,
    });
  };
}

export function showParticipant(portal: Portal): RequestHandler {
  const { participations, trustList } = portal;
  return async (req, res) => {
    const participant = await participations.findOne({ _id: pathId(req), state: 'APPROVED' });
    if (!participant) throw notFound('participant', pathId(req));
    const flags = (await flaggedActors(portal)).filter(({ actor }) => actor === participant.did);
    sendPage(res, {
      title: nameOf(participant),
      context: html`<p><a href="/directory">All trusted participants</a></p>`,
      body: facts([
        ['State', html`${STATE_BADGES.APPROVED} since ${trustedSince(participant)}`],
        ...flags.map(({ reason }) => ['Flag', html`${badge('Non-compliant', 'bad')} ${reason}`] as const),
        ...identityFacts(participant),
        ['May issue', codeList(await trustList.grantedTypes(participant.did), 'No credential type')],
      ]),
    });
  };
}
