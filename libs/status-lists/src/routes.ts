// The management routes that every owner of status lists has.
import { STATUS_BITS } from '@svc-trust/credentials';
import {
  findPage,
  invalidRequest,
  notFound,
  pageOf,
  PAGING,
  pathId,
  type Route,
  route,
} from '@svc-trust/http';
import { fields } from '@svc-trust/validation';
import type { Request } from 'express';
import * as z from 'zod';
import type { Publisher } from './publisher';
import { MAX_LIST_BITS, type StatusLists } from './status-lists';
import { type List, NOT_CLOSED_FOR_GOOD } from './store';

interface ListOwner {
  statusLists: StatusLists;
  publisher: Publisher;
}

export const LIST_TYPE = 'TOKEN_STATUS_LIST';

export const closedField = z
  .boolean()
  .describe('A closed list hands out no more entries. It stays published.');

const revocations = fields({
  indexes: z.array(z.int().min(0)).min(1).max(MAX_LIST_BITS).optional(),
  all: z.literal(true).optional(),
}).meta({ id: 'Revocations', description: 'One of the two.', examples: [{ indexes: [7] }] });

export const shownList = z
  .object({
    id: z.string(),
    statusRegistryUrl: z.string(),
    type: z.literal(LIST_TYPE),
    maxListEntries: z.int(),
    remainingListEntries: z.int(),
    nextFreeIndex: z.int().describe('How many entries have been handed out.'),
    closed: z.boolean(),
    version: z.string(),
    config: z.object({ bits: z.literal(STATUS_BITS), purpose: z.string() }),
  })
  .meta({ id: 'StatusList' });

export const LISTS = '/management/api/status-list';

export function showList({
  _id,
  url,
  size,
  allocated,
  purpose,
  bits,
  closed,
}: List): z.output<typeof shownList> {
  return {
    id: _id,
    statusRegistryUrl: url,
    type: LIST_TYPE,
    maxListEntries: size,
    remainingListEntries: size - allocated,
    nextFreeIndex: allocated,
    closed: closed !== undefined,
    version: '1.0',
    config: { purpose, bits },
  };
}

export const listStatusLists = route(
  {
    id: 'listStatusLists',
    method: 'get',
    path: LISTS,
    summary: 'List the status lists',
    query: PAGING,
    answers: { 200: pageOf(shownList) },
  },
  async ({ statusLists }: ListOwner, { query, answer }) =>
    answer(200, await findPage(await query(), statusLists.lists, {}, showList)),
);

export async function listInPath({ statusLists }: ListOwner, req: Request): Promise<List> {
  const list = await statusLists.lists.findOne({ _id: pathId(req) });
  if (!list) throw notFound('status list', pathId(req));
  return list;
}

export const getStatusList = route(
  {
    id: 'getStatusList',
    method: 'get',
    path: `${LISTS}/:id`,
    summary: "Read a status list's counters",
    answers: { 200: { description: 'The list', body: shownList } },
  },
  async (owner: ListOwner, { req, answer }) => answer(200, showList(await listInPath(owner, req))),
);

export async function setClosed(
  { statusLists: { lists } }: ListOwner,
  { _id }: List,
  isClosed: boolean,
): Promise<void> {
  const { matchedCount } = await lists.updateOne(
    { _id, ...NOT_CLOSED_FOR_GOOD },
    isClosed ? { $set: { closed: 'on request' } } : { $unset: { closed: true } },
  );
  if (matchedCount === 0 && !isClosed)
    throw invalidRequest(
      'closed: the list stays closed, because it could hand out entries that are in use or revoked',
    );
}

/** `afterRevoking` gets no indexes if all entries were revoked. */
export const revokeEntriesRoute = <Owner extends ListOwner>(
  afterRevoking?: (owner: Owner, listId: string, indexes: number[] | undefined) => Promise<void>,
): Route<Owner> =>
  route(
    {
      id: 'revokeEntries',
      method: 'post',
      path: `${LISTS}/:id/revocations`,
      summary: 'Revoke entries of a list, for credentials whose records are lost',
      body: revocations,
      answers: {
        200: { description: 'Stored and published', body: shownList },
        202: { description: 'Stored. Publishing goes on until it succeeds', body: shownList },
      },
    },
    async (owner: Owner, { req, body, answer }) => {
      const { indexes, all } = await body();
      if (!indexes === !all) throw invalidRequest('indexes, all: exactly one of them is required');
      const list = await listInPath(owner, req);
      const outOfRange = indexes?.find((index) => index >= list.size);
      if (outOfRange !== undefined)
        throw invalidRequest(`indexes: the list has ${list.size} entries, so it has no index ${outOfRange}`);
      await owner.statusLists.revoke(list, indexes ?? [...Array(list.size).keys()]);
      await afterRevoking?.(owner, list._id, indexes);
      const isPublished = await owner.publisher.publishListInTime(list._id);
      return answer(isPublished ? 200 : 202, showList(await listInPath(owner, req)));
    },
  );
