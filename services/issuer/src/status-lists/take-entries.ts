import type { StatusEntry } from '@svc-trust/credentials';
import { quote } from '@svc-trust/encoding';
import type { ListEntries } from '@svc-trust/status-lists';
import type { Content } from '../credentials/content';
import { denied, uncollectedTypes } from '../credentials/uncollected';
import type { Issuer } from '../issuer';
import type { CredentialType } from '../metadata/credential-type';
import { type Offer, type Order, withOthers } from '../offers/store';
import { allocateAutomatically, automaticBitsFor, certificateHashFor } from './new-lists';
import { listSignerFor } from './reserve-entries';

export interface TakenEntries {
  /** One for each credential to issue now. */
  statuses: StatusEntry[];
  reserved?: ReservedEntries;
  /** Those that the offer had not reserved. */
  further: ListEntries[];
}

interface ReservedEntries {
  indexes: number[];
  /** All reserved ones that the offer has given out, with these. */
  used: ListEntries;
}

const MAX_LOST_BATCHES = 10;

const isReservedFor = ({ reservedFor }: Offer, id: string): boolean => reservedFor?.includes(id) ?? true;

const statusesIn = (uri: string, indexes: readonly number[]): StatusEntry[] =>
  indexes.map((idx) => ({ uri, idx }));

/** Undefined if the credentials have no status. If the lists that its offer names run out, a batch is smaller or takes automatic ones. */
export async function takeEntries(
  issuer: Issuer,
  offer: Offer,
  order: Order,
  type: CredentialType,
  content: Content,
): Promise<TakenEntries | undefined> {
  const hasReserved = offer.statusEntries && isReservedFor(offer, order.configurationId);
  const [did, urls] = [listSignerFor(type, content), content.statusListUrls];
  // The type's signer, or the certificate, may have changed since the offer was made.
  const usesReserved = !order.sequence && offer.reservedUnder === certificateHashFor(issuer, did);
  const reserved = usesReserved ? await takeReserved(issuer, offer, order) : undefined;
  const statuses = reserved ? statusesIn(reserved.used.url, reserved.indexes) : [];
  const further: ListEntries[] = [];
  const [usesAutomatic, hasList] = [type.isRevocable && !urls, Boolean(urls ?? hasReserved)];
  const { issuesWholeBatches } = issuer.identity.profile;
  const topsUp = usesAutomatic || (hasList && issuesWholeBatches);
  const mayTakeMore = topsUp || (hasList && !reserved);
  const asked = order.holderKeys.length;
  const isBatch = mayTakeMore && asked > Math.max(1, statuses.length);
  const count = isBatch && !(await countBatchAttempt(issuer, offer)) ? 1 : asked;
  if (count < asked && issuesWholeBatches)
    throw denied('too many attempts at a batch have failed; ask for one credential');
  const lacking = (): number => count - statuses.length;
  const add = async (entries: ListEntries | undefined): Promise<void> => {
    if (!entries) return;
    await issuer.statusLists.notes.noteBatch(offer._id, entries);
    further.push(entries);
    statuses.push(...statusesIn(entries.url, entries.indexes));
  };

  for (const url of reserved ? [] : (urls ?? []))
    if (lacking() > 0) await add(await issuer.statusLists.allocate({ url, did }, lacking()));
  // A wallet that holds a token is not turned away for a full list, and what could be revoked once always can.
  const isAutomatic = topsUp || (hasList && statuses.length === 0);
  while (isAutomatic && lacking() > 0)
    await add(await allocateAutomatically(issuer, { did, bits: automaticBitsFor(type) }, lacking()));
  return statuses.length > 0 ? { statuses, reserved, further } : undefined;
}

/** An attempt that fails loses its entries. So after some, a wallet gets single credentials, and cannot empty a list. */
async function countBatchAttempt({ offers }: Issuer, { _id, issued }: Offer): Promise<boolean> {
  const batchAttempts = { $not: { $gte: withOthers(issued).length + MAX_LOST_BATCHES } };
  const { matchedCount } = await offers.updateOne({ _id, batchAttempts }, { $inc: { batchAttempts: 1 } });
  return matchedCount === 1;
}

/**
 * An offer's entries are used in their order. It reserved one for each type; a batch adds its further ones now. They
 * stay with the offer for the wallet's next try, should signing fail.
 */
async function takeReserved(
  issuer: Issuer,
  offer: Offer,
  order: Order,
): Promise<ReservedEntries | undefined> {
  const { statusEntries: reserved } = offer;
  if (!reserved || !isReservedFor(offer, order.configurationId)) return undefined;
  const count = order.holderKeys.length;
  const given = withOthers(offer.issued).reduce(
    (sum, { count, unreserved = 0 }) => sum + count - unreserved,
    0,
  );
  const otherTypes = uncollectedTypes(offer).filter((id) => isReservedFor(offer, id)).length - 1;
  // An offer that an earlier release stored has one entry, however many types it has.
  const lacking = Math.max(0, given + 1 + otherTypes - reserved.indexes.length);
  const { indexes: all } = (await addEntries(issuer, offer, order, count - 1 + lacking)) ?? reserved;
  const indexes = all.slice(given, given + Math.min(count, Math.max(1, all.length - given - otherTypes)));
  if (indexes.length === 0) throw denied(`the status list ${quote(reserved.url)} is full`);
  return { indexes, used: { ...reserved, indexes: [all[0], ...all.slice(1, given + indexes.length)] } };
}

async function addEntries(
  { offers, statusLists }: Issuer,
  { _id, statusEntries: reserved }: Offer,
  { configurationId }: Order,
  count: number,
): Promise<ListEntries | undefined> {
  if (!reserved || count === 0) return undefined;
  const collectable = { _id, claims: { $exists: true } };
  const { matchedCount } = await offers.updateOne(
    { ...collectable, batchesTaken: { $ne: configurationId } },
    { $push: { batchesTaken: configurationId } },
  );
  const more = matchedCount === 1 ? await statusLists.allocate({ _id: reserved.listId }, count) : undefined;
  if (!more) return undefined;
  await statusLists.notes.noteBatch(_id, more);
  const extended = await offers.findOneAndUpdate(
    collectable,
    { $push: { 'statusEntries.indexes': { $each: more.indexes } } },
    { returnDocument: 'after', projection: { statusEntries: 1 } },
  );
  return extended?.statusEntries;
}
