import { Status } from '@svc-trust/credentials';
import { unavailable } from '@svc-trust/http';
import { entriesOf, type ListEntries, statusChange } from '@svc-trust/status-lists';
import type { Filter } from 'mongodb';
import { hasRenewableType, uncollectedTypes } from '../credentials/uncollected';
import type { Issuer } from '../issuer';
import { InvalidTransition } from './moves';
import type { OfferStatus } from './phases';
import type { Offer } from './store';

// An offer that reads as uncollected may have been collected after a backup, so cancelling it revokes its entries too.
const LIST_VALUES: Partial<Record<OfferStatus, Status>> = {
  ISSUED: Status.valid,
  SUSPENDED: Status.suspended,
  REVOKED: Status.revoked,
  CANCELLED: Status.revoked,
};

type Entries = Pick<Offer, 'statusEntries' | 'furtherEntries'>;

/** A change of status must lose to an issuance that it has not seen, or it would answer before those lists show it. */
export const hasSameEntries = ({ statusEntries, furtherEntries = [] }: Entries): Filter<Offer> => ({
  statusEntries,
  [`furtherEntries.${furtherEntries.length}`]: { $exists: false },
});

export async function isRevokedInList({ statusLists }: Issuer, offer: Entries): Promise<boolean> {
  return (await Promise.all(entriesOf(offer).map((entries) => statusLists.isRevoked(entries)))).includes(
    true,
  );
}

export type EntryChange = Entries & Required<Pick<Offer, 'unpublished'>>;

/** What to store with an offer so that its status lists show this status, in every entry that it may have given out. */
export async function entryChangeFor(
  issuer: Issuer,
  offer: Offer,
  status: OfferStatus,
): Promise<EntryChange | undefined> {
  const value = LIST_VALUES[status];
  if (value === undefined || !(offer.statusEntries ?? offer.isWalletInitiated)) return undefined;
  if (value !== Status.revoked && (await isRevokedInList(issuer, offer))) {
    const detail = `the credential cannot become ${status}, because its status list has it as revoked; allowed moves: REVOKED`;
    throw new InvalidTransition(detail);
  }
  // An entry of one bit cannot be suspended.
  const lost = (await lostEntries(issuer, offer)).filter(({ bits }) => bits > 1 || value === Status.revoked);
  const [statusEntries = lost.shift(), furtherEntries = []] = [offer.statusEntries, offer.furtherEntries];
  if (!statusEntries) return undefined;
  const inFirstList = lost.find(({ listId }) => listId === statusEntries.listId);
  const inOthers = lost.filter((entries) => entries !== inFirstList);
  return {
    statusEntries: { ...statusEntries, indexes: [...statusEntries.indexes, ...(inFirstList?.indexes ?? [])] },
    ...(inOthers.length > 0 && { furtherEntries: [...furtherEntries, ...inOthers] }),
    ...statusChange(value, offer),
  };
}

/**
 * For the status that the offer has already. It changes nothing, unless a list does not show that, as after a restore or
 * an expiry. Undefined if another write won.
 */
export async function repeatChange(
  { offers }: Issuer,
  offer: Offer,
  change: EntryChange | undefined,
  isLacking: (entries: ListEntries, status: Status) => Promise<boolean>,
): Promise<Offer | undefined> {
  if (!change || offer.unpublished) return offer;
  const changed = { ...offer, ...change };
  const looks = entriesOf(changed).map((entries) => isLacking(entries, change.unpublished.status));
  if (!(await Promise.all(looks)).includes(true)) return offer;
  const { _id, phase } = offer;
  const { matchedCount } = await offers.updateOne({ _id, phase, ...hasSameEntries(offer) }, { $set: change });
  return matchedCount === 1 ? changed : undefined;
}

/** Those that it took after a backup, and that only the notes know after a restore. */
async function lostEntries(issuer: Issuer, offer: Offer): Promise<ListEntries[]> {
  const { statusLists } = issuer;
  if (uncollectedTypes(offer).length === 0 && !offer.renewal && !hasRenewableType(issuer, offer)) return [];
  const [known, noted] = [entriesOf(offer), await statusLists.notes.batchesOf(offer._id)];
  // A restore closes the lists.
  const closed = { _id: { $in: known.map(({ listId }) => listId) }, closed: { $exists: true } };
  if (!noted && (await statusLists.lists.findOne(closed)))
    throw unavailable('Redis is not available, and may know of further entries of this offer');
  const lost: ListEntries[] = [];
  for (const listId of new Set(noted?.map((batch) => batch.listId))) {
    const own = new Set(known.find((entries) => entries.listId === listId)?.indexes);
    const [first, ...others] = (noted ?? [])
      .flatMap((batch) => (batch.listId === listId ? batch.indexes : []))
      .filter((index) => !own.has(index));
    const list = first === undefined ? null : await statusLists.lists.findOne({ _id: listId });
    if (list && first !== undefined)
      lost.push({ listId, url: list.url, bits: list.bits, indexes: [first, ...others] });
  }
  return lost;
}
