import type { StorageCipher } from '@svc-trust/crypto';
import { checkSameRequest, identifyRequest } from '@svc-trust/http';
import { isMongodbOutage } from '@svc-trust/stores';
import type { Request } from 'express';
import type { Collection } from 'mongodb';
import type { OfferRequest } from './offer-request';
import type { CreatedOffer } from './schemas';
import { type Offer, personalKeyHashes, type Phase, placeOf } from './store';

/** Gives the field that is stored with the offer, in the same write. */
export type Remember = (offerId: string, answer: CreatedOffer) => Offer['idempotency'];

// A key that is made from personal data could be guessed from its plain hash.
const PERSONAL_KEY = /^"?personal:/;

interface Identity {
  /** The first is stored. */
  keyHashes: string[];
  requestHash: string;
  personalKey: string | undefined;
}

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
    const identity = this.identify(req, request);
    if (!identity) return create(() => undefined);
    const {
      keyHashes: [keyHash = ''],
      requestHash,
      personalKey,
    } = identity;
    const remember: Remember = (offerId, answer) => ({
      keyHash,
      exchange: this.cipher.encrypt({ requestHash, answer, personalKey }, placeOf(offerId, 'idempotency')),
    });

    const createUnlessMade = async (): Promise<CreatedOffer> =>
      (await this.earlier(identity))?.answer ??
      create(remember).catch(async (error: unknown) => {
        // Another replica may have stored the offer first, or taken the list's last entry for it.
        const answer = !isMongodbOutage(error) && (await this.earlier(identity))?.answer;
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

  async find(req: Request, request: OfferRequest): ReturnType<Idempotency['earlier']> {
    const identity = this.identify(req, request);
    return identity && this.earlier(identity);
  }

  private identify(req: Request, request: OfferRequest): Identity | undefined {
    const identity = identifyRequest(req, request);
    if (!identity) return undefined;
    const { keyHash, requestHash } = identity;
    const isPersonal = PERSONAL_KEY.test(req.get('idempotency-key') ?? '');
    // The plain hash is looked for too: commit 3dcc6f4 stored every key so.
    const keyHashes = isPersonal ? [...personalKeyHashes(this.cipher, keyHash), keyHash] : [keyHash];
    return { keyHashes, requestHash, personalKey: isPersonal ? keyHash : undefined };
  }

  private async earlier({
    keyHashes,
    requestHash,
  }: Identity): Promise<{ answer: CreatedOffer; phase: Phase } | undefined> {
    const offer = await this.offers.findOne(
      { 'idempotency.keyHash': { $in: keyHashes } },
      { projection: { idempotency: 1, phase: 1 } },
    );
    if (!offer?.idempotency) return undefined;
    const earlier = this.cipher.decrypt(offer.idempotency.exchange, placeOf(offer._id, 'idempotency'));
    checkSameRequest(earlier.requestHash, requestHash);
    return { answer: earlier.answer, phase: offer.phase };
  }
}
