import { Status } from '@svc-trust/credentials';
import { ApiError, unavailable } from '@svc-trust/http';
import { statusChange } from '@svc-trust/status-lists';
import { uncollectedTypes } from '../credentials/uncollected';
import type { Issuer } from '../issuer';
import type { OfferStatus } from './phases';
import type { Offer } from './store';

// An offer that reads as uncollected may have been collected after a backup, so cancelling it revokes its entries too.
const LIST_VALUES: Partial<Record<OfferStatus, Status>> = {
  ISSUED: Status.valid,
  SUSPENDED: Status.suspended,
  REVOKED: Status.revoked,
  CANCELLED: Status.revoked,
};

/** What to store with an offer so that its status list shows this status, in every entry that it may have given out. */
export async function entryChangeFor(
  { statusLists }: Issuer,
  offer: Offer,
  status: OfferStatus,
): Promise<Required<Pick<Offer, 'statusEntries' | 'unpublished'>> | undefined> {
  const [entries, value] = [offer.statusEntries, LIST_VALUES[status]];
  if (!entries || value === undefined) return undefined;
  if (value !== Status.revoked && (await statusLists.isRevoked(entries))) {
    const detail = `credentialStatus: the credential cannot become ${status}, because its status list has it as revoked; allowed moves: REVOKED`;
    throw new ApiError(400, 'invalid_transition', detail);
  }
  const noted = uncollectedTypes(offer).length > 0 ? await statusLists.notes.batchesOf(offer._id) : [];
  // After a restore the list is closed, and only the notes know the rest of a batch.
  if (!noted && (await statusLists.lists.findOne({ _id: entries.listId }))?.closed)
    throw unavailable('Redis is not available, and may know of further entries of this offer');
  const lost = (noted ?? [])
    .flatMap((batch) => batch.indexes)
    .filter((index) => !entries.indexes.includes(index));
  return {
    statusEntries: { ...entries, indexes: [...entries.indexes, ...lost] },
    ...statusChange(value, offer),
  };
}
