import { PAGING, route } from '@svc-trust/http';
import { anyObject } from '@svc-trust/validation';
import * as z from 'zod';
import { createEntry, findEntries, readEntry } from '../entries/manage-entries';
import { IF_NONE_MATCH, UNCHANGED } from '../entries/serve-file';
import { IF_MATCH, PUBLISHED, publishUpload } from '../entries/upload';
import type { Registry } from '../registry';
import { authorize } from '../tokens/authorize';
import { didLog, entryPage, newEntry, showAddress, showEntry, shownEntry } from './show-entry';
import { logUpload } from './upload-log';
import { witnessFileUpload } from './upload-witness-file';

const ENTRIES = '/api/v1/identifier/business-entities/:partner/identifier-entries';

const witnessFile = z.array(anyObject).meta({ id: 'WitnessFile' });

export const readDidLog = route(
  {
    id: 'readDidLog',
    method: 'get',
    path: '/api/v1/did/:id/did.jsonl',
    summary: 'Read a DID log',
    headers: IF_NONE_MATCH,
    answers: { 200: { description: 'The log', body: didLog }, 304: UNCHANGED },
  },
  async ({ published }: Registry, call) => {
    const file = await published.didLogs(call);
    return file ? call.answerText(200, 'application/jsonl+json', file) : call.answer(304);
  },
);

export const readWitnessFile = route(
  {
    id: 'readWitnessFile',
    method: 'get',
    path: '/api/v1/did/:id/did-witness.json',
    summary: "Read the witnesses' approvals of a did:webvh log",
    headers: IF_NONE_MATCH,
    answers: { 200: { description: 'The approvals', body: witnessFile }, 304: UNCHANGED },
  },
  async ({ published }: Registry, call) => {
    const file = await published.witnessFiles(call);
    return file ? call.answerText(200, 'application/json', file) : call.answer(304);
  },
);

export const createIdentifierEntry = route(
  {
    id: 'createIdentifierEntry',
    method: 'post',
    path: ENTRIES,
    summary: 'Reserve the address of a DID',
    security: 'application',
    answers: { 201: { description: 'The entry', body: newEntry } },
  },
  async (registry: Registry, call) => {
    const author = await authorize(registry, call.req, 'identifier');
    const id = await createEntry(registry, registry.identifiers, call, author);
    return call.answer(201, showAddress(registry, id));
  },
);

export const listIdentifierEntries = route(
  {
    id: 'listIdentifierEntries',
    method: 'get',
    path: ENTRIES,
    summary: "List the partner's DIDs",
    security: 'application',
    query: PAGING,
    answers: { 200: entryPage },
  },
  async (registry: Registry, { req, query, answer }) => {
    await authorize(registry, req, registry.identifiers.api);
    return answer(
      200,
      await findEntries(registry.identifiers, req, await query(), (one) => showEntry(registry, one)),
    );
  },
);

export const getIdentifierEntry = route(
  {
    id: 'getIdentifierEntry',
    method: 'get',
    path: `${ENTRIES}/:id`,
    summary: 'Read an identifier entry, and its ETag',
    security: 'application',
    answers: { 200: { description: 'The entry', body: shownEntry } },
  },
  async (registry: Registry, call) => {
    const author = await authorize(registry, call.req, 'identifier');
    return call.answer(200, showEntry(registry, await readEntry(registry.identifiers, call, author)));
  },
);

export const uploadDidLog = route(
  {
    id: 'uploadDidLog',
    method: 'put',
    path: `${ENTRIES}/:id`,
    summary: 'Publish a DID log. It must start with the entries that are published',
    security: 'application',
    headers: IF_MATCH,
    body: didLog,
    answers: { 200: PUBLISHED },
  },
  async (registry: Registry, call) => {
    const author = await authorize(registry, call.req, 'identifier');
    await publishUpload(registry, logUpload(registry), call, author);
    return call.answerText(200, 'text/plain; charset=utf-8', 'OK');
  },
);

export const uploadWitnessFile = route(
  {
    id: 'uploadWitnessFile',
    method: 'put',
    path: `${ENTRIES}/:id/did-witness.json`,
    summary: "Publish the witnesses' approvals, before the entries that they approve",
    security: 'application',
    headers: IF_MATCH,
    body: witnessFile,
    answers: { 200: PUBLISHED },
  },
  async (registry: Registry, call) => {
    const author = await authorize(registry, call.req, 'identifier');
    await publishUpload(registry, witnessFileUpload(registry), call, author);
    return call.answerText(200, 'text/plain; charset=utf-8', 'OK');
  },
);
