import { canonicalJson, type JsonObject, sha256, unquote } from '@svc-trust/crypto';
import { ApiError, invalidRequest } from '@svc-trust/runtime';
import type { Request } from 'express';
import type { Issuer } from '../issuer';
import type { OfferRequest } from './offer-request';
import { type Offer, placeOf } from './store';

export interface Idempotency {
  earlierAnswer: () => Promise<JsonObject | undefined>;
  /** The field that is stored with the offer, in the same write. */
  remember: (offerId: string, answer: JsonObject) => Offer['idempotency'];
}

/** Makes a retry with the same `Idempotency-Key` get the first answer, and no second offer. */
export function idempotencyOf(
  { offers, sealer }: Issuer,
  req: Request,
  request: OfferRequest,
): Idempotency | undefined {
  const header = req.get('idempotency-key');
  if (header === undefined) return undefined;
  const key = unquote(header);
  if (key === '' || key.length > 255) throw invalidRequest('Idempotency-Key: must have 1 to 255 characters');
  const keyHash = sha256(key);
  // Salted with the key, because this hash outlives the subject data that it covers.
  const requestHash = sha256(`${key} ${canonicalJson(request)}`);

  return {
    earlierAnswer: async () => {
      const offer = await offers.findOne({ 'idempotency.keyHash': keyHash });
      if (!offer?.idempotency) return undefined;
      const earlier = sealer.open(offer.idempotency.exchange, placeOf(offer._id, 'idempotency'));
      if (earlier.requestHash === requestHash) return earlier.answer;
      throw new ApiError(
        422,
        'idempotency_key_reused',
        'Idempotency-Key: it was used for a request with another body',
      );
    },
    remember: (offerId, answer) => ({
      keyHash,
      exchange: sealer.seal({ requestHash, answer }, placeOf(offerId, 'idempotency')),
    }),
  };
}
