import { matchesHash, randomToken, sha256 } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import type { Trace } from '@svc-trust/http';
import type { Issuer } from '../issuer';
import { collectableUntil, moveOffer } from '../offers/phases';
import { type Deferral, type Offer, type Order, placeOf, withOthers } from '../offers/store';
import { denied } from './uncollected';

const orderIn = ({ cipher }: Issuer, { _id }: Offer, { order }: Deferral): Order =>
  cipher.decrypt(order, placeOf(_id, 'deferral'));

export function findDeferredOrder(issuer: Issuer, offer: Offer, transactionId: string): Order | undefined {
  const deferral = withOthers(offer.deferral).find(({ transactionIdHash }) =>
    matchesHash(transactionId, transactionIdHash),
  );
  return deferral && orderIn(issuer, offer, deferral);
}

export function checkNotDeferred(issuer: Issuer, offer: Offer, id: string): void {
  if (withOthers(offer.deferral).some((deferral) => orderIn(issuer, offer, deferral).configurationId === id))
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
  const { _id, phase, deferral: first } = offer;
  const transactionId = randomToken();
  const deferral = {
    transactionIdHash: sha256(transactionId),
    order: issuer.cipher.encrypt(order, placeOf(_id, 'deferral')),
  };
  if (!first)
    return (
      (await moveOffer(issuer, offer, 'DEFERRED', trace, { deferral, ...newEnd(offer) })) && transactionId
    );
  const { matchedCount } = await issuer.offers.updateOne(
    { _id, phase, [`deferral.others.${first.others?.length ?? 0}`]: { $exists: false } },
    { $push: { 'deferral.others': deferral } },
  );
  return matchedCount === 1 ? transactionId : undefined;
}

function newEnd({ deferralSec, validUntil, access }: Offer): Partial<Offer> {
  if (!deferralSec || !access) return {};
  const expiresAt = collectableUntil(Date.now() + deferralSec * 1000, validUntil);
  return {
    expiresAt,
    access: { ...access, expiresAt: collectableUntil(expiresAt.getTime(), access.latestEnd) },
  };
}
