// The operator acts on a partner's DIDs, as the portal does for the partner's people.
import { PAGING, route } from '@svc-trust/http';
import { createEntry, findEntries, readEntry } from '../entries/manage-entries';
import { IF_MATCH, PUBLISHED, publishUpload } from '../entries/upload';
import { PARTNERS } from '../partners/routes';
import type { Registry } from '../registry';
import { operatorAsAuthor } from '../tokens/authorize';
import { didLog, entryPage, newEntry, showAddress, showEntry, shownEntry } from './show-entry';
import { logUpload } from './upload-log';

const ENTRIES = `${PARTNERS}/:partner/identifier-entries`;

export const listIdentifierEntriesOf = route(
  {
    id: 'listIdentifierEntriesOf',
    method: 'get',
    path: ENTRIES,
    summary: "List a partner's DIDs",
    query: PAGING,
    answers: { 200: entryPage },
  },
  async (registry: Registry, { req, query, answer }) =>
    answer(
      200,
      await findEntries(registry.identifiers, req, await query(), (one) => showEntry(registry, one)),
    ),
);

export const createIdentifierEntryOf = route(
  {
    id: 'createIdentifierEntryOf',
    method: 'post',
    path: ENTRIES,
    summary: 'Reserve the address of a DID for a partner',
    answers: { 201: { description: 'The entry', body: newEntry } },
  },
  async (registry: Registry, call) => {
    const author = await operatorAsAuthor(registry, call.req);
    return call.answer(
      201,
      showAddress(registry, await createEntry(registry, registry.identifiers, call, author)),
    );
  },
);

export const getIdentifierEntryOf = route(
  {
    id: 'getIdentifierEntryOf',
    method: 'get',
    path: `${ENTRIES}/:id`,
    summary: "Read one of a partner's identifier entries",
    answers: { 200: { description: 'The entry', body: shownEntry } },
  },
  async (registry: Registry, call) => {
    const entry = await readEntry(registry.identifiers, call, await operatorAsAuthor(registry, call.req));
    return call.answer(200, showEntry(registry, entry));
  },
);

export const uploadDidLogOf = route(
  {
    id: 'uploadDidLogOf',
    method: 'put',
    path: `${ENTRIES}/:id`,
    summary: "Publish a partner's DID log. It must start with the entries that are published",
    headers: IF_MATCH,
    body: didLog,
    answers: { 200: PUBLISHED },
  },
  async (registry: Registry, call) => {
    await publishUpload(registry, logUpload(registry), call, await operatorAsAuthor(registry, call.req));
    return call.answerText(200, 'text/plain; charset=utf-8', 'OK');
  },
);
