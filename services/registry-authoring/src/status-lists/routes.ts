import { STATUS_LIST_MEDIA_TYPE } from '@svc-trust/credentials';
import { pageOf, PAGING, type Route, route, time, uuid } from '@svc-trust/http';
import * as z from 'zod';
import { createEntry, findEntries, readEntry } from '../entries/manage-entries';
import { IF_NONE_MATCH, UNCHANGED } from '../entries/serve-file';
import { IF_MATCH, PUBLISHED, publishUpload } from '../entries/upload';
import { PARTNERS } from '../partners/routes';
import type { Registry } from '../registry';
import { authorize } from '../tokens/authorize';
import { type StatusListEntry, statusListUrl } from './store';
import { statusListUpload } from './upload-status-list';

const ENTRIES = '/api/v1/status/business-entities/:partner/status-list-entries';

const token = { [STATUS_LIST_MEDIA_TYPE]: z.string() };
const newEntry = z.object({ id: uuid, statusRegistryUrl: z.string() }).meta({ id: 'NewStatusListEntry' });
const shownEntry = newEntry
  .extend({
    state: z.enum(['EMPTY', 'PUBLISHED']),
    did: z.string().nullable(),
    iat: z.number().nullable(),
    created_at: time,
    updated_at: time,
  })
  .meta({ id: 'StatusListEntry' });
const entryPage = pageOf(shownEntry);

function showAddress({ settings }: Registry, id: string): z.output<typeof newEntry> {
  return { id, statusRegistryUrl: statusListUrl(settings.EXTERNAL_URL, id) };
}

function showEntry(registry: Registry, entry: StatusListEntry): z.output<typeof shownEntry> {
  const { _id, did, iat, createdAt, updatedAt } = entry;
  return {
    ...showAddress(registry, _id),
    state: did ? 'PUBLISHED' : 'EMPTY',
    did: did ?? null,
    iat: iat ?? null,
    created_at: createdAt,
    updated_at: updatedAt,
  };
}

export const readStatusList = route(
  {
    id: 'readStatusList',
    method: 'get',
    path: '/api/v1/statuslist/:id.jwt',
    summary: 'Read a status list token',
    headers: IF_NONE_MATCH,
    answers: { 200: { description: 'The token', body: token }, 304: UNCHANGED },
  },
  async ({ published }: Registry, call) => {
    const file = await published.statusLists(call);
    return file ? call.answerText(200, STATUS_LIST_MEDIA_TYPE, file) : call.answer(304);
  },
);

export const createStatusListEntry = route(
  {
    id: 'createStatusListEntry',
    method: 'post',
    path: ENTRIES,
    summary: 'Reserve the address of a status list',
    security: 'application',
    answers: { 200: { description: 'The entry', body: newEntry } },
  },
  async (registry: Registry, call) => {
    const author = await authorize(registry, call.req, 'status');
    const id = await createEntry(registry, registry.statusLists, call, author);
    return call.answer(200, showAddress(registry, id));
  },
);

export const listStatusListEntries = route(
  {
    id: 'listStatusListEntries',
    method: 'get',
    path: ENTRIES,
    summary: "List the partner's status lists",
    security: 'application',
    query: PAGING,
    answers: { 200: entryPage },
  },
  async (registry: Registry, { req, query, answer }) => {
    await authorize(registry, req, registry.statusLists.api);
    return answer(
      200,
      await findEntries(registry.statusLists, req, await query(), (one) => showEntry(registry, one)),
    );
  },
);

export const listStatusListEntriesOf = route(
  {
    id: 'listStatusListEntriesOf',
    method: 'get',
    path: `${PARTNERS}/:partner/status-list-entries`,
    summary: "List a partner's status lists",
    query: PAGING,
    answers: { 200: entryPage },
  },
  async (registry: Registry, { req, query, answer }) =>
    answer(
      200,
      await findEntries(registry.statusLists, req, await query(), (one) => showEntry(registry, one)),
    ),
);

export const getStatusListEntry = route(
  {
    id: 'getStatusListEntry',
    method: 'get',
    path: `${ENTRIES}/:id`,
    summary: 'Read a status list entry, and its ETag',
    security: 'application',
    answers: { 200: { description: 'The entry', body: shownEntry } },
  },
  async (registry: Registry, call) => {
    const author = await authorize(registry, call.req, 'status');
    return call.answer(200, showEntry(registry, await readEntry(registry.statusLists, call, author)));
  },
);

const uploadRoute = (id: string, apiVersion: 1 | 2, summary: string): Route<Registry> =>
  route(
    {
      id,
      method: 'put',
      path: `${ENTRIES.replace('/v1/', `/v${apiVersion}/`)}/:id`,
      summary,
      security: 'application',
      headers: IF_MATCH,
      body: token,
      answers: { 200: PUBLISHED },
    },
    async (registry: Registry, call) => {
      const author = await authorize(registry, call.req, 'status');
      await publishUpload(registry, statusListUpload(registry, apiVersion), call, author);
      return call.answerText(200, 'text/plain; charset=utf-8', 'OK');
    },
  );

export const uploadStatusList = uploadRoute(
  'uploadStatusList',
  1,
  'Publish a status list token. One with an older iat gets 409',
);

export const uploadSwissStatusList = uploadRoute(
  'uploadSwissStatusList',
  2,
  'The same, for a token of the Swiss profile only: it needs profile_version and exp',
);
