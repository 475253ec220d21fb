import { invalidRequest, route } from '@svc-trust/http';
import {
  KEY_USES,
  type List,
  listInPath,
  LISTS,
  MAX_LIST_BITS,
  revokeEntriesRoute,
  setClosed,
  showList,
  shownList,
  type Signing,
  X509,
} from '@svc-trust/status-lists';
import type * as z from 'zod';
import type { Issuer } from '../issuer';
import { revokeOpenOffers } from '../offers/end-open-offers';
import { ISSUED_PHASES, OPEN_PHASES } from '../offers/phases';
import { WAS_ISSUED } from '../offers/store';
import { type configurationOverride, noOverride, present } from '../signers';
import { hostingFor } from './new-lists';
import { listChange, newList, republication } from './schemas';

export const createStatusList = route(
  {
    id: 'createStatusList',
    method: 'post',
    path: LISTS,
    summary: 'Create a status list and publish it, in the registry or at the issuer',
    body: newList,
    answers: { 200: { description: 'The list', body: shownList } },
  },
  async (issuer: Issuer, { body, answer }) => {
    const { signers, profile } = issuer.identity;
    const usual = signers.did && !profile.signsWithCertificate ? 'did' : 'x509';
    const { maxLength: size, config, signer = usual, configuration_override: override } = await body();
    const { bits, purpose = 'revocation' } = config;
    if (size * bits > MAX_LIST_BITS) {
      throw invalidRequest(
        `maxLength: maxLength × bits exceeds the limit of ${MAX_LIST_BITS}; with ${bits} bits, use at most ${MAX_LIST_BITS / bits}`,
      );
    }
    if (!(signer === 'did' ? signers.did : signers.certificate))
      throw invalidRequest(
        `signer: the issuer has no ${signer === 'did' ? 'ISSUER_ID' : 'X509_CERTIFICATE_CHAIN'}`,
      );
    if (signer === 'x509' && Object.keys(override ?? {}).length > 0) throw noOverride();
    const signing =
      signer === 'did' && signers.did ? await signers.did.statusList.choose(override) : { did: X509 };
    const list = await issuer.statusLists.create({ bits, size, purpose, ...hostingFor(issuer, signing) });
    return answer(200, showList(list));
  },
);

function signingFor(
  issuer: Issuer,
  { did }: List,
  override: z.output<typeof configurationOverride>,
): Promise<Signing> {
  if (did === X509) throw noOverride();
  if ((override.issuer_did ?? did) !== did)
    throw invalidRequest(`configuration_override.issuer_did: the list belongs to ${did} for good`);
  return present(issuer.identity.signers.did, 'ISSUER_ID').statusList.choose({
    ...override,
    issuer_did: did,
  });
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
    const signing = override && (await signingFor(issuer, list, override));
    if (closed !== undefined) await setClosed(issuer, list, closed);
    if (signing) await issuer.statusLists.changeSigning(list._id, signing);
    return answer(signing ? 202 : 200, showList(await listInPath(issuer, req)));
  },
);

export const republishStatusList = route(
  {
    id: 'republishStatusList',
    method: 'post',
    path: `${LISTS}/:id`,
    summary: 'Sign and publish a list again now, perhaps with another key of its DID',
    body: republication,
    answers: {
      200: { description: 'Published', body: shownList },
      202: { description: 'Publishing goes on until it succeeds', body: shownList },
    },
  },
  async (issuer: Issuer, { req, body, answer }) => {
    const { key_pin: _pin, ...override } = (await body()).configuration_override ?? {};
    const list = await listInPath(issuer, req);
    const signing = Object.keys(override).length > 0 ? await signingFor(issuer, list, override) : undefined;
    await issuer.statusLists.changeSigning(list._id, signing);
    return answer((await issuer.publisher.publishListInTime(list._id)) ? 200 : 202, showList(list));
  },
);

export const revokeEntries = revokeEntriesRoute(revokeOpenOffers);

export const listSigningKeys = route(
  { id: 'listSigningKeys', ...KEY_USES },
  async ({ keyUses }: Issuer, { answer }) => {
    const now = new Date();
    const keys = await keyUses({
      $or: [
        {
          ...WAS_ISSUED,
          phase: { $in: ISSUED_PHASES },
          $or: [
            { endsAt: { $gt: now } },
            { endsAt: { $exists: false }, validUntil: { $not: { $lte: now } } },
          ],
        },
        { phase: { $in: OPEN_PHASES }, 'signing.kid': { $type: 'string' } },
      ],
    });
    return answer(200, { keys });
  },
);
