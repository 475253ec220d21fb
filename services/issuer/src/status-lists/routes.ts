import { invalidRequest, route } from '@svc-trust/http';
import {
  KEY_USES,
  listInPath,
  LISTS,
  MAX_LIST_BITS,
  revokeEntriesRoute,
  setClosed,
  showList,
  shownList,
} from '@svc-trust/status-lists';
import type { Issuer } from '../issuer';
import { OPEN_PHASES, revokeOpenOffers } from '../offers/phases';
import { WAS_ISSUED } from '../offers/store';
import { listChange, newList } from './schemas';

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

export const revokeEntries = revokeEntriesRoute(revokeOpenOffers);

export const listSigningKeys = route(
  { id: 'listSigningKeys', ...KEY_USES },
  async ({ keyUses }: Issuer, { answer }) => {
    const keys = await keyUses({
      $or: [
        {
          ...WAS_ISSUED,
          phase: { $in: ['ISSUED', 'SUSPENDED'] },
          validUntil: { $not: { $lte: new Date() } },
        },
        { phase: { $in: OPEN_PHASES }, 'signing.kid': { $type: 'string' } },
      ],
    });
    return answer(200, { keys });
  },
);
