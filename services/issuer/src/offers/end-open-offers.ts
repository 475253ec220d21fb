import { startTrace } from '@svc-trust/http';
import type { Filter } from 'mongodb';
import type { Issuer } from '../issuer';
import { moveOffer, OPEN_PHASES, RENEWAL, SUBJECT_DATA } from './phases';
import type { Offer } from './store';

const OFFERS_AT_ONCE = 100;

/** Erases the subject data of the offers and types that nobody has collected or renewed in time. */
export async function expireOffers(issuer: Issuer): Promise<void> {
  await issuer.offers.updateMany({ claimsKeptUntil: { $lte: new Date() } }, { $unset: SUBJECT_DATA });
  await issuer.offers.updateMany({ 'renewal.expiresAt': { $lte: new Date() } }, { $unset: RENEWAL });
  await endOpenOffers(issuer, 'EXPIRED', () => ({ expiresAt: { $lte: new Date() } }));
}

/** A wallet would get a credential that is revoked from the start. Without `indexes`, it is about the whole list. */
export function revokeOpenOffers(
  issuer: Issuer,
  listId: string,
  indexes: number[] | undefined,
): Promise<void> {
  const holdsEntry = {
    'statusEntries.listId': listId,
    ...(indexes && { 'statusEntries.indexes': { $in: indexes } }),
  };
  return endOpenOffers(issuer, 'REVOKED', () => ({ ...holdsEntry, expiresAt: { $gt: new Date() } }));
}

async function endOpenOffers(
  issuer: Issuer,
  phase: 'EXPIRED' | 'REVOKED',
  matching: () => Filter<Offer>,
): Promise<void> {
  while (!issuer.stopping.aborted) {
    const offers = await issuer.offers
      .find(
        { phase: { $in: OPEN_PHASES }, ...matching() },
        { projection: { claims: 0 }, limit: OFFERS_AT_ONCE },
      )
      .toArray();
    await Promise.all(offers.map((offer) => moveOffer(issuer, offer, phase, startTrace())));
    if (offers.length < OFFERS_AT_ONCE) return;
  }
}
