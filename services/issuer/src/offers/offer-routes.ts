// swiyu 4.x keeps offers under a credential. Here a credential has one offer, which has the same id.
import { epochSeconds } from '@svc-trust/crypto';
import { type Exchange, notFound, pathId, route } from '@svc-trust/http';
import type * as z from 'zod';
import { pendingOrders } from '../credentials/defer';
import type { Issuer } from '../issuer';
import { offerInPath } from './phases';
import { CREDENTIALS, offerRecord, offerState } from './schemas';
import type { Offer } from './store';

const OFFER = `${CREDENTIALS}/:id/offers/:offerId`;

export function showOffer(issuer: Issuer, offer: Offer): z.output<typeof offerRecord> {
  return {
    status: offer.phase,
    metadata_credential_supported_id: offer.configurationIds,
    credential_metadata: { deferred: offer.deferred, ...offer.typeLinks },
    holder_jwks: pendingOrders(issuer, offer).flatMap(({ order }) =>
      order.holderKeys.map((jwk) => JSON.stringify(jwk)),
    ),
    offer_expiration_timestamp: epochSeconds(offer.expiresAt),
    deferred_offer_expiration_seconds: offer.deferralSec ?? null,
    credential_valid_from: offer.validFrom ?? null,
    credential_valid_until: offer.validUntil ?? null,
  };
}

async function findOwnOffer(issuer: Issuer, { req, res }: Exchange): Promise<Offer> {
  const offer = await offerInPath(issuer, req, res);
  if (pathId(req, 'offerId') !== offer._id) throw notFound('offer', pathId(req, 'offerId'));
  return offer;
}

export const getOffer = route(
  {
    id: 'getOffer',
    method: 'get',
    path: OFFER,
    summary: "Read a credential's offer, as swiyu 4.x shows it",
    answers: { 200: { description: 'The offer', body: offerRecord } },
  },
  async (issuer: Issuer, call) => call.answer(200, showOffer(issuer, await findOwnOffer(issuer, call))),
);

export const getOfferStatus = route(
  {
    id: 'getOfferStatus',
    method: 'get',
    path: `${OFFER}/status`,
    summary: "Read that offer's status, which is the credential's phase",
    answers: { 200: { description: 'The status', body: offerState } },
  },
  async (issuer: Issuer, call) => call.answer(200, { status: (await findOwnOffer(issuer, call)).phase }),
);
