import { matchesHash, randomToken, sha256 } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import type { Trace } from '@svc-trust/http';
import type { Issuer } from '../issuer';
import { collectableUntil, moveOffer } from '../offers/phases';
import { type Deferral, type Offer, type Order, placeOf, withOthers } from '../offers/store';
import { denied, issuanceCount } from './uncollected';

/** The deferred orders that have not been served. */
export function pendingOrders({ cipher }: Issuer, offer: Offer): { order: Order; deferral: Deferral }[] {
  return withOthers(offer.deferral)
    .map(({ transactionIdHash, order }) => ({
      order: cipher.decrypt(order, placeOf(offer._id, 'deferral')),
      deferral: { transactionIdHash, order },
    }))
    .filter(({ order }) => (order.sequence ?? 0) === issuanceCount(offer, order.configurationId));
}

export function findDeferredOrder(issuer: Issuer, offer: Offer, transactionId: string): Order | undefined {
  return pendingOrders(issuer, offer).find(({ deferral }) =>
    matchesHash(transactionId, deferral.transactionIdHash),
  )?.order;
}

/** A renewal may be asked for anew: a wallet that has lost its transaction id has no other way. */
export function checkNotDeferred(
  issuer: Issuer,
  offer: Offer,
  { configurationId: id, sequence }: Order,
): void {
  if (!sequence && pendingOrders(issuer, offer).some(({ order }) => order.configurationId === id))
    throw denied(
      `the offer is ${offer.phase}, and ${quote(id)} has a transaction_id for the deferred endpoint already`,
    );
}

/** Keeps an order for later. Returns its transaction id, or undefined if the offer changed in the meantime. */
export async function deferOrder(
  issuer: Issuer,
  offer: Offer,
  order: Order,
  trace: Trace,
): Promise<string | undefined> {
  const { _id, phase, deferral: before, access } = offer;
  const transactionId = randomToken();
  const added = {
    transactionIdHash: sha256(transactionId),
    order: issuer.cipher.encrypt(order, placeOf(_id, 'deferral')),
  };
  const [first = added, ...others] = pendingOrders(issuer, offer)
    .filter((pending) => pending.order.configurationId !== order.configurationId)
    .map(({ deferral }) => deferral)
    .concat(added);
  const set = { deferral: others.length > 0 ? { ...first, others } : first, ...newEnd(issuer, offer) };
  const unchanged = { deferral: before ?? { $exists: false }, 'access.tokenHash': access?.tokenHash };
  if (phase === 'IN_PROGRESS')
    return (await moveOffer(issuer, offer, 'DEFERRED', trace, set, unchanged)) && transactionId;
  const { matchedCount } = await issuer.offers.updateOne({ ...unchanged, _id, phase }, { $set: set });
  return matchedCount === 1 ? transactionId : undefined;
}

function newEnd({ settings }: Issuer, offer: Offer): Partial<Offer> {
  const { phase, deferred, access } = offer;
  // Nobody knew that the claims callback would defer, so the token was made for minutes.
  const byCallback = !deferred || phase === 'ISSUED';
  const seconds = byCallback ? settings.OFFER_VALIDITY_SEC : phase === 'IN_PROGRESS' && offer.deferralSec;
  if (!seconds || !access) return {};
  const end = collectableUntil(Date.now() + seconds * 1000, byCallback ? undefined : offer.validUntil);
  return {
    ...(phase === 'ISSUED' ? { claimsKeptUntil: end } : { expiresAt: end }),
    access: { ...access, expiresAt: collectableUntil(end.getTime(), access.latestEnd) },
  };
}
