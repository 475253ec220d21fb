import { quote } from '@svc-trust/encoding';
import type { ListEntries } from '@svc-trust/status-lists';
import { denied, uncollectedTypes } from '../credentials/uncollected';
import type { Issuer } from '../issuer';
import { type Offer, type Order, withOthers } from '../offers/store';

export interface TakenEntries {
  /** One for each credential to issue now. */
  indexes: number[];
  /** All that the offer has given out, with these. */
  used: ListEntries;
}

/**
 * An offer's entries are used in their order. It reserved one for each type; a batch adds its further ones now, and
 * is smaller if the list runs out. They stay with the offer for the wallet's next try, should signing fail.
 */
export async function takeEntries(
  issuer: Issuer,
  offer: Offer,
  order: Order,
): Promise<TakenEntries | undefined> {
  const { statusEntries: reserved } = offer;
  if (!reserved) return undefined;
  const count = order.holderKeys.length;
  const given = withOthers(offer.issued).reduce((sum, issuance) => sum + issuance.count, 0);
  const otherTypes = uncollectedTypes(offer).length - 1;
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
