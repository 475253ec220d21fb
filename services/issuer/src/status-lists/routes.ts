import { STATUS_BITS } from '@svc-trust/credentials';
import { findPage, invalidRequest, notFound, pageOf, PAGING, pathId, route } from '@svc-trust/http';
import { type List, MAX_LIST_BITS } from '@svc-trust/status-lists';
import { fields } from '@svc-trust/validation';
import type { Request } from 'express';
import * as z from 'zod';
import type { Issuer } from '../issuer';
import { configurationOverride } from '../signers';

const LISTS = '/management/api/status-list';
const TYPE = 'TOKEN_STATUS_LIST';

const newList = fields({
  type: z.literal(TYPE).optional(),
  maxLength: z.int().min(1),
  config: fields({ bits: z.literal(STATUS_BITS), purpose: z.string().max(200).optional() }),
  configuration_override: configurationOverride.optional(),
}).meta({
  id: 'NewStatusList',
  description: 'maxLength × bits is at most 200,000. Suspension needs 2 bits.',
  examples: [{ type: TYPE, maxLength: 100_000, config: { bits: 2 } }],
});

const keyChange = fields({ configuration_override: configurationOverride }).meta({
  id: 'StatusListKeyChange',
});

const shownList = z
  .object({
    id: z.string(),
    statusRegistryUrl: z.string(),
    type: z.literal(TYPE),
    maxListEntries: z.int(),
    remainingListEntries: z.int(),
    nextFreeIndex: z.int().describe('How many entries have been handed out.'),
    version: z.string(),
    config: z.object({ bits: z.literal(STATUS_BITS), purpose: z.string() }),
  })
  .meta({ id: 'StatusList' });

function showList({ _id, url, size, allocated, purpose, bits }: List): z.output<typeof shownList> {
  return {
    id: _id,
    statusRegistryUrl: url,
    type: TYPE,
    maxListEntries: size,
    remainingListEntries: size - allocated,
    nextFreeIndex: allocated,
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

/** An empty override hands the list back to the settings. */
export const changeStatusListKey = route(
  {
    id: 'changeStatusListKey',
    method: 'patch',
    path: `${LISTS}/:id`,
    summary: 'Sign a list with another key of its DID',
    body: keyChange,
    answers: { 202: { description: 'It is signed again in the background', body: shownList } },
  },
  async (issuer: Issuer, { req, body, answer }) => {
    const { configuration_override: override } = await body();
    const list = await listInPath(issuer, req);
    if ((override.issuer_did ?? list.did) !== list.did) {
      throw invalidRequest(`configuration_override.issuer_did: the list belongs to ${list.did} for good`);
    }
    await issuer.statusLists.changeSigning(
      list._id,
      await issuer.identity.signers.statusList.choose({ ...override, issuer_did: list.did }),
    );
    return answer(202, showList(list));
  },
);
