import { findPage, invalidRequest, notFound, pageOf, PAGING, pathId, route } from '@svc-trust/http';
import { KEY_USES, type List, MAX_LIST_BITS } from '@svc-trust/status-lists';
import type { Request } from 'express';
import type * as z from 'zod';
import type { Issuer } from '../issuer';
import { WAS_ISSUED } from '../offers/store';
import { listChange, newList, revocations, shownList, TYPE } from './schemas';

const LISTS = '/management/api/status-list';

function showList({ _id, url, size, allocated, purpose, bits, closed }: List): z.output<typeof shownList> {
  return {
    id: _id,
    statusRegistryUrl: url,
    type: TYPE,
    maxListEntries: size,
    remainingListEntries: size - allocated,
    nextFreeIndex: allocated,
    closed: closed !== undefined,
    version: '1.0',
    config: { purpose, bits },
  };
}

export const createStatusList = route(
  {
    id: 'createStatusList',
    method: 'post',
    path: LISTS,
    summary: 'Create a status list and publish it in the registry',
    body: newList,
    answers: { 200: { description: 'The list', body: shownList } },
  },
  async ({ statusLists, identity: { signers } }: Issuer, { body, answer }) => {
    const { maxLength: size, config, configuration_override: override } = await body();
    const { bits, purpose = 'revocation' } = config;
    if (size * bits > MAX_LIST_BITS) {
      throw invalidRequest(
        `maxLength: maxLength × bits exceeds the limit of ${MAX_LIST_BITS}; with ${bits} bits, use at most ${MAX_LIST_BITS / bits}`,
      );
    }
    const signing = await signers.statusList.choose(override);
    return answer(200, showList(await statusLists.create({ bits, size, purpose, signing })));
  },
);

export const listStatusLists = route(
  {
    id: 'listStatusLists',
    method: 'get',
    path: LISTS,
    summary: 'List the status lists',
    query: PAGING,
    answers: { 200: pageOf(shownList) },
  },
  async ({ statusLists }: Issuer, { query, answer }) =>
    answer(200, await findPage(await query(), statusLists.lists, {}, showList)),
);

async function listInPath({ statusLists }: Issuer, req: Request): Promise<List> {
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
  async (issuer: Issuer, { req, answer }) => answer(200, showList(await listInPath(issuer, req))),
);

async function setClosed(
  { statusLists: { lists } }: Issuer,
  { _id }: List,
  isClosed: boolean,
): Promise<void> {
  const { matchedCount } = await lists.updateOne(
    { _id, closed: { $nin: ['restored', 'revoked'] } },
    isClosed ? { $set: { closed: 'on request' } } : { $unset: { closed: true } },
  );
  if (matchedCount === 0 && !isClosed)
    throw invalidRequest(
      'closed: the list stays closed, because it could hand out entries that are in use or revoked',
    );
}

export const changeStatusListKey = route(
  {
    id: 'changeStatusListKey',
    method: 'patch',
    path: `${LISTS}/:id`,
    summary: 'Close a list, or sign it with another key of its DID',
    body: listChange,
    answers: {
      200: { description: 'The list', body: shownList },
      202: { description: 'It is signed again in the background', body: shownList },
    },
  },
  async (issuer: Issuer, { req, body, answer }) => {
    const { configuration_override: override, closed } = await body();
    if (!override && closed === undefined)
      throw invalidRequest('configuration_override, closed: one of them is required');
    const list = await listInPath(issuer, req);
    if ((override?.issuer_did ?? list.did) !== list.did) {
      throw invalidRequest(`configuration_override.issuer_did: the list belongs to ${list.did} for good`);
    }
    const signing =
      override && (await issuer.identity.signers.statusList.choose({ ...override, issuer_did: list.did }));
    if (closed !== undefined) await setClosed(issuer, list, closed);
    if (signing) await issuer.statusLists.changeSigning(list._id, signing);
    return answer(signing ? 202 : 200, showList(await listInPath(issuer, req)));
  },
);

export const revokeEntries = route(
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
  async (issuer: Issuer, { req, body, answer }) => {
    const { indexes, all } = await body();
    if (!indexes === !all) throw invalidRequest('indexes, all: exactly one of them is required');
    const list = await listInPath(issuer, req);
    const stranger = indexes?.find((index) => index >= list.size);
    if (stranger !== undefined)
      throw invalidRequest(`indexes: the list has ${list.size} entries, so it has no index ${stranger}`);
    await issuer.statusLists.revoke(list, indexes ?? [...Array(list.size).keys()]);
    const isPublished = await issuer.publisher.publishListInTime(list._id);
    return answer(isPublished ? 200 : 202, showList(await listInPath(issuer, req)));
  },
);

export const listSigningKeys = route(
  { id: 'listSigningKeys', ...KEY_USES },
  async ({ keyUses }: Issuer, { answer }) => {
    const keys = await keyUses({
      ...WAS_ISSUED,
      phase: { $in: ['ISSUED', 'SUSPENDED'] },
      validUntil: { $not: { $lte: new Date() } },
    });
    return answer(200, { keys });
  },
);
