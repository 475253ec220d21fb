import { STATUS_BITS } from '@svc-trust/credentials';
import { findPage, invalidRequest, notFound, pathId, readJson } from '@svc-trust/http';
import { type List, MAX_LIST_BITS } from '@svc-trust/status-lists';
import { fields } from '@svc-trust/validation';
import type { Request, RequestHandler } from 'express';
import * as z from 'zod';
import type { Issuer } from '../issuer';
import { configurationOverride } from '../signers';

const TYPE = 'TOKEN_STATUS_LIST';

const newList = fields({
  type: z.literal(TYPE).optional(),
  maxLength: z.int().min(1),
  config: fields({ bits: z.literal(STATUS_BITS), purpose: z.string().max(200).optional() }),
  configuration_override: configurationOverride.optional(),
});

const keyChange = fields({ configuration_override: configurationOverride });

function showList({ _id, url, size, allocated, purpose, bits }: List): object {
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

export function createStatusList({ statusLists, identity: { signers } }: Issuer): RequestHandler {
  return async (req, res) => {
    const { maxLength: size, config, configuration_override: override } = await readJson(req, newList);
    const { bits, purpose = 'revocation' } = config;
    if (size * bits > MAX_LIST_BITS) {
      throw invalidRequest(
        `maxLength: maxLength × bits exceeds the limit of ${MAX_LIST_BITS}; with ${bits} bits, use at most ${MAX_LIST_BITS / bits}`,
      );
    }
    res.json(
      showList(
        await statusLists.create({ bits, size, purpose, signing: await signers.statusList.choose(override) }),
      ),
    );
  };
}

export function listStatusLists({ statusLists }: Issuer): RequestHandler {
  return async (req, res) => {
    res.json(await findPage(req, statusLists.lists, {}, showList));
  };
}

async function listInPath({ statusLists }: Issuer, req: Request): Promise<List> {
  const list = await statusLists.lists.findOne({ _id: pathId(req) });
  if (!list) throw notFound('status list', pathId(req));
  return list;
}

export function getStatusList(issuer: Issuer): RequestHandler {
  return async (req, res) => {
    res.json(showList(await listInPath(issuer, req)));
  };
}

/** Moves a list to another key of its DID. An empty override hands it back to the settings. */
export function changeStatusListKey(issuer: Issuer): RequestHandler {
  return async (req, res) => {
    const { configuration_override: override } = await readJson(req, keyChange);
    const list = await listInPath(issuer, req);
    if ((override.issuer_did ?? list.did) !== list.did) {
      throw invalidRequest(`configuration_override.issuer_did: the list belongs to ${list.did} for good`);
    }
    await issuer.statusLists.changeSigning(
      list._id,
      await issuer.identity.signers.statusList.choose({ ...override, issuer_did: list.did }),
    );
    res.status(202).json(showList(list));
  };
}
