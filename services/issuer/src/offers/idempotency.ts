import type { StorageCipher } from '@svc-trust/crypto';
import { checkSameRequest, identifyRequest } from '@svc-trust/http';
import { isMongodbOutage } from '@svc-trust/stores';
import type { Request } from 'express';
import type { Collection } from 'mongodb';
import type { OfferRequest } from './offer-request';
import type { CreatedOffer } from './schemas';
import { type Offer, placeOf } from './store';

/** Gives the field that is stored with the offer, in the same write. */
export type Remember = (offerId: string, answer: CreatedOffer) => Offer['idempotency'];

/** Makes a retry with the same `Idempotency-Key` get the first answer, and no second offer. */
export class Idempotency {
  /** Retries take turns on a replica, so that they do not each reserve a status entry. */
  private readonly turns = new Map<string, Promise<unknown>>();

  constructor(
    private readonly offers: Collection<Offer>,
    private readonly cipher: StorageCipher,
  ) {}

  async once(
    req: Request,
    request: OfferRequest,
    create: (remember: Remember) => Promise<CreatedOffer>,
  ): Promise<CreatedOffer> {
    const identity = identifyRequest(req, request);
    if (!identity) return create(() => undefined);
    const { keyHash, requestHash } = identity;
    const remember: Remember = (offerId, answer) => ({
      keyHash,
      exchange: this.cipher.encrypt({ requestHash, answer }, placeOf(offerId, 'idempotency')),
    });

    const createUnlessMade = async (): Promise<CreatedOffer> =>
      (await this.earlierAnswer(keyHash, requestHash)) ??
      create(remember).catch(async (error: unknown) => {
        // Another replica may have stored the offer first, or taken the list's last entry for it.
        const answer = !isMongodbOutage(error) && (await this.earlierAnswer(keyHash, requestHash));
        if (!answer) throw error;
        return answer;
      });
    const afterFailure = (error: unknown): Promise<CreatedOffer> => {
      if (isMongodbOutage(error)) throw error;
      return createUnlessMade();
    };
    const turn = this.turns.get(keyHash)?.then(createUnlessMade, afterFailure) ?? createUnlessMade();
    this.turns.set(keyHash, turn);
    return turn.finally(() => this.turns.get(keyHash) === turn && this.turns.delete(keyHash));
  }

  private async earlierAnswer(keyHash: string, requestHash: string): Promise<CreatedOffer | undefined> {
    const offer = await this.offers.findOne(
      { 'idempotency.keyHash': keyHash },
      { projection: { idempotency: 1 } },
    );
    if (!offer?.idempotency) return undefined;
    const earlier = this.cipher.decrypt(offer.idempotency.exchange, placeOf(offer._id, 'idempotency'));
    checkSameRequest(earlier.requestHash, requestHash);
    return earlier.answer;
  }
}
