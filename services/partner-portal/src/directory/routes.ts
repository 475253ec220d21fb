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
import { badge, codeList, date, emptyState, facts, pager, table } from '@svc-trust/web';
import type { RequestHandler } from 'express';
import * as z from 'zod';
import { t } from '../messages';
import { flaggedActors } from '../operator/lists';
import { sendPage } from '../pages/layout';
import { nameOf, type Participation, searchable } from '../participation/store';
import { identityFacts, stateBadge } from '../participation/views';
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
      ? emptyState(t('directory.noMatch', { text: q }), t('directory.noMatchAdvice'))
      : emptyState(t('directory.empty'), t('directory.emptyAdvice'));
    sendPage(res, {
      title: t('directory.title'),
      body: html`<p class="lead">${t('directory.lead')}</p>
        <form class="row search" role="search" action="/directory">
          <label for="q">${t('directory.searchLabel')}</label>
          <input type="search" id="q" name="q" value="${q}" maxlength="300" />
          <button>${t('directory.search')}</button>
        </form>
        ${content.length > 0 ? [html`<p>${t('directory.count', { count: page.totalElements })}</p>`, table([t('label.organisation'), t('label.did'), t('directory.since')], content)] : nothing}
        ${pager(t('directory.pages'), page, (number) => `/directory?q=${encodeURIComponent(q)}&page=${number}`)}`,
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
      context: html`<p><a href="/directory">${t('directory.all')}</a></p>`,
      body: facts([
        [t('label.state'), stateBadge('APPROVED')],
        [t('directory.since'), trustedSince(participant)],
        ...flags.map(
          ({ reason }) =>
            [t('directory.flag'), html`${badge(t('directory.flagged'), 'bad')} ${reason}`] as const,
        ),
        ...identityFacts(participant),
        [
          t('label.mayIssue'),
          codeList(await trustList.grantedTypes(participant.did), t('directory.noTypes')),
        ],
      ]),
    });
  };
}
