import { describePage, invalidRequest, pageInfo, PAGING, type Query, route, spanOf } from '@svc-trust/http';
import { fields, parsed, validate } from '@svc-trust/validation';
import { FormatError } from '@svc-trust/encoding';
import { query as inQuery } from 'express-validator';
import * as z from 'zod';
import type { Issuer } from '../issuer';
import { showRow } from '../offers/read-offer';
import { credentialRow, CREDENTIALS } from '../offers/schemas';
import { FILTER_FIELDS } from './filter';
import { type Position, Search } from './search';

// Counting takes a step for each match, so it stops this far beyond the page.
const COUNTED_AHEAD = 10_000;

const ROW_FIELDS = {
  phase: 1,
  configurationIds: 1,
  labels: 1,
  createdAt: 1,
  endsAt: 1,
  validUntil: 1,
  'issued.at': 1,
};

const position = parsed((text): Position => {
  const [, time, id] = /^(\d{1,15})_([\da-f-]{36})$/.exec(text) ?? [];
  if (!time || !id) throw new FormatError('must be the next of an earlier page');
  return [Number(time), id];
});

const PARAMETERS = {
  ...FILTER_FIELDS,
  after: position.optional().describe('The next of the page before, with the same filter.'),
};

/** An empty or misspelt parameter is refused. Passed over, it would list other people's credentials. */
const parameters = fields({ ...PARAMETERS, page: z.unknown().optional(), size: z.unknown().optional() });

const declared: Query = Object.fromEntries(
  Object.entries(PARAMETERS).map(([name, schema]) => [
    name,
    { schema, chain: () => inQuery(name).optional().isString().withMessage('must be given once') },
  ]),
);

const credentialPage = z
  .object({
    content: z.array(credentialRow),
    page: pageInfo,
    total_is_exact: z
      .boolean()
      .describe(
        `If not, there are more: at most ${COUNTED_AHEAD} beyond the page are counted, and none with after.`,
      ),
    next: z.string().optional().describe('Give it as after, for the next page. The last page has none.'),
  })
  .meta({ id: 'CredentialPage' });

export const listCredentials = route(
  {
    id: 'listCredentials',
    method: 'get',
    path: CREDENTIALS,
    summary: 'Find offers and credentials',
    query: { ...declared, ...PAGING },
    answers: {
      200: {
        description:
          'A page, newest first. With expires_before and no reference or tag, the last to end is first',
        body: credentialPage,
      },
    },
  },
  async (issuer: Issuer, { req, query, answer }) => {
    const paging = await query();
    const { after, ...filter } = validate(parameters, { ...req.query }, 'the query');
    if (after && paging.page) throw invalidRequest('page: cannot be given with after');
    const [search, { skip, limit }] = [await Search.of(issuer, filter), spanOf(paging)];
    const maxCount = skip + limit + COUNTED_AHEAD;
    const found = await search.find({ after, skip, limit: limit + 1 }, ROW_FIELDS);
    const [rows, hasMore] = [found.slice(0, limit), found.length > limit];
    const isAllKnown = !hasMore && (rows.length > 0 || skip === 0);
    const total = after || isAllKnown ? skip + found.length : await search.count(maxCount);
    const last = hasMore ? rows.at(-1) : undefined;
    return answer(200, {
      content: rows.map((offer) => showRow(issuer, offer)),
      page: describePage(paging, total),
      total_is_exact: !after && total < maxCount,
      next: last && search.positionOf(last).join('_'),
    });
  },
);
