import type { Document, Filter } from 'mongodb';
import type { Issuer } from '../issuer';
import type { Offer } from '../offers/store';

export const BATCH_SIZE = 500;

export function findBatch({ offers }: Issuer, filter: Filter<Offer>, hint: Document): Promise<Offer[]> {
  return offers.find(filter, { hint, projection: { endsAt: 1 }, limit: BATCH_SIZE }).toArray();
}

export const idsOf = (offers: readonly Offer[]): Filter<Offer> => ({
  _id: { $in: offers.map(({ _id }) => _id) },
});

/** `treat` must take the records out of the filter. They come with their `endsAt` alone. */
export async function inBatches(
  issuer: Issuer,
  filter: Filter<Offer>,
  hint: Document,
  treat: (batch: Offer[]) => Promise<unknown>,
): Promise<void> {
  while (!issuer.stopping.aborted) {
    const batch = await findBatch(issuer, filter, hint);
    if (batch.length > 0) await treat(batch);
    if (batch.length < BATCH_SIZE) return;
  }
}
