import type { Encrypted, PublicJwk } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import { OUTBOX_INDEX, type WithOutbox } from '@svc-trust/events';
import { type Signing, UNPUBLISHED_INDEX, type WithStatus } from '@svc-trust/status-lists';
import {
  batchedInserts,
  batchedLookups,
  type EncryptedField,
  openCollection,
  SMALL_RECORD_BYTES,
} from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';
import type * as z from 'zod';
import type { Issuance } from '../credentials/issuance';
import type { Grant } from '../grants/grant';
import type { TypeLinks } from '../metadata/type-claims';
import type { CreatedOffer, credentialPhase, walletEvent } from './schemas';

export type Phase = z.output<typeof credentialPhase>;

/** What a wallet asked for, and proved keys for. */
export interface Order {
  configurationId: string;
  holderKeys: PublicJwk[];
  /** At the index of each key that its credential names by a DID URL, that URL. */
  holderKids?: (string | null)[];
}

export interface Deferral {
  transactionIdHash: string;
  order: Encrypted<Order>;
}

/**
 * What the business system offers. Its `_id` is the management id. The wallet's grant and the issuances under it
 * are stored in the same document, so that each decision is one conditional write.
 */
export interface Offer extends WithOutbox, WithStatus {
  phase: Phase;
  configurationIds: string[];
  deferred: boolean;
  /** How long the offer lasts from the wallet's first request. Without it, the offer keeps its end. */
  deferralSec?: number;
  typeLinks?: TypeLinks;
  validFrom?: Date;
  validUntil?: Date;
  signing: Signing;
  /** The types whose batch has taken its further status entries. That happens once, however often a wallet asks. */
  batchesTaken?: string[];
  createdAt: Date;
  expiresAt: Date;

  // Erased when the offer ends.
  /** Large ones are left out when an offer is looked up. `claimsBytes`, which is not stored, says whether there are any. */
  claims?: Encrypted<JsonObject>;
  claimsBytes?: number | null;
  codeHash?: string;
  txCode?: { hash: string; tries: number };
  reference?: { hash: string; offer: Encrypted<JsonObject> };
  /** That of the first type that the wallet asked for, with those of the other types. */
  deferral?: Deferral & { others?: Deferral[] };
  /** While an ISSUED offer has types left to collect: until when its claims are kept for them. */
  claimsKeptUntil?: Date;

  access?: Grant;
  issued?: Issuance & { others?: Issuance[] };
  notification?: { event: z.output<typeof walletEvent>; at: Date };
  idempotency?: { keyHash: string; exchange: Encrypted<{ requestHash: string; answer: CreatedOffer }> };
}

/** The first one of an offer's issuances or deferrals holds the others. */
export const withOthers = <Item>(first: (Item & { others?: Item[] }) | undefined): Item[] =>
  first ? [first, ...(first.others ?? [])] : [];

export const placeOf = (id: string, field: 'claims' | 'reference' | 'deferral' | 'idempotency'): string =>
  `offer ${id} ${field}`;

export const ENCRYPTED_IN_OFFERS = (
  [
    ['claims', 'claims'],
    ['reference.offer', 'reference'],
    ['deferral.order', 'deferral'],
    ['deferral.others.order', 'deferral'],
    ['idempotency.exchange', 'idempotency'],
  ] as const
).map(([path, field]): EncryptedField => ({
  collection: 'issuer_offers',
  path,
  placeOf: (id) => placeOf(id, field),
}));

type LookupField = '_id' | 'codeHash' | 'access.tokenHash' | 'reference.hash';

/** The operations that every issuance makes. Concurrent calls share their round trips. */
export interface OfferAccess {
  insertOffer: (offer: Offer) => Promise<void>;
  offerBy: Record<LookupField, (key: string) => Promise<Offer | undefined>>;
}

export function accessTo(offers: Collection<Offer>): OfferAccess {
  const claimsBytes = { $binarySize: '$claims' };
  const stages = [
    {
      $set: {
        claimsBytes,
        claims: { $cond: [{ $gt: [claimsBytes, SMALL_RECORD_BYTES] }, '$$REMOVE', '$claims'] },
      },
    },
  ];
  return {
    insertOffer: batchedInserts(offers),
    offerBy: {
      _id: batchedLookups(offers, '_id', { stages }),
      codeHash: batchedLookups(offers, 'codeHash', { stages }),
      'access.tokenHash': batchedLookups(offers, 'access.tokenHash', { stages }),
      'reference.hash': batchedLookups(offers, 'reference.hash', { stages }),
    },
  };
}

export const WAS_ISSUED = { 'issued.at': { $exists: true } };

export function openOffers(db: Db): Promise<Collection<Offer>> {
  return openCollection(db, 'issuer_offers', [
    { key: { codeHash: 1 }, sparse: true },
    { key: { 'access.tokenHash': 1 }, sparse: true },
    { key: { 'reference.hash': 1 }, sparse: true },
    { key: { 'idempotency.keyHash': 1 }, sparse: true, unique: true },
    { key: { phase: 1, expiresAt: 1 } },
    { key: { claimsKeptUntil: 1 }, sparse: true },
    OUTBOX_INDEX,
    UNPUBLISHED_INDEX,
    { key: { phase: 1, validUntil: 1 }, partialFilterExpression: WAS_ISSUED },
  ]);
}
