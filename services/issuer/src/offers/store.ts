import type { Encrypted, PublicJwk } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import { OUTBOX_INDEX, type WithOutbox } from '@svc-trust/events';
import type { PersonClaims } from '@svc-trust/openid';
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
import type { Grant, Renewal } from '../grants/grant';
import type { TypeLinks } from '../metadata/type-claims';
import type { CreatedOffer, credentialPhase, walletEvent } from './schemas';

export type Phase = z.output<typeof credentialPhase>;

/** What a wallet asked for, and proved keys for. */
export interface Order {
  configurationId: string;
  holderKeys: PublicJwk[];
  /** At the index of each key that its credential names by a DID URL, that URL. */
  holderKids?: (string | null)[];
  /** How many issuances of its type came before it. Absent means none. */
  sequence?: number;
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
  /** The lists that it names, if it may take entries at a later time than now. */
  statusListUrls?: string[];
  /** The types that `statusEntries` are for. Absent means all. */
  reservedFor?: string[];
  /** The hash of the certificate for which they were taken. Absent means that they are for the DID. */
  reservedUnder?: string;
  /** How often a batch has taken entries that were not reserved, whether or not it was issued. */
  batchAttempts?: number;
  /** The wallet started by itself, so the claims come from the claims callback. */
  isWalletInitiated?: true;
  /** The types whose batch has taken its further status entries. That happens once, however often a wallet asks. */
  batchesTaken?: string[];
  createdAt: Date;
  expiresAt: Date;

  // Erased when the offer ends.
  /** Large ones are left out when an offer is looked up. `claimsBytes`, which is not stored, says whether there are any. */
  claims?: Encrypted<JsonObject>;
  claimsBytes?: number | null;
  codeHash?: string;
  issuerStateHash?: string;
  txCode?: { hash: string; tries: number };
  reference?: { hash: string; offer: Encrypted<JsonObject> };
  /** That of the first type that the wallet asked for, with those of the other types. */
  deferral?: Deferral & { others?: Deferral[] };
  /** All that the provider said of the person who signed in, for the claims callback. */
  person?: Encrypted<PersonClaims>;
  /** While an ISSUED offer has something left to collect: until when its claims are kept for that. */
  claimsKeptUntil?: Date;

  /** Who may collect it, or has signed in for it. Once it is issued, this is kept only for renewals. */
  holder?: Encrypted<{ iss?: string; sub: string }>;
  /** The authorization code that was traded for its grant, so that a second use is known as one. */
  redeemed?: { codeHash: string; codeChallenge: string };
  access?: Grant;
  renewal?: Renewal;
  /** The latest end of what has been issued. Records of commit 3dcc6f4 have only `validUntil`. */
  endsAt?: Date;
  issued?: Issuance & { others?: Issuance[] };
  notification?: { event: z.output<typeof walletEvent>; at: Date };
  idempotency?: { keyHash: string; exchange: Encrypted<{ requestHash: string; answer: CreatedOffer }> };
}

/** The first one of an offer's issuances or deferrals holds the others. */
export const withOthers = <Item>(first: (Item & { others?: Item[] }) | undefined): Item[] =>
  first ? [first, ...(first.others ?? [])] : [];

export const placeOf = (
  id: string,
  field: 'claims' | 'reference' | 'deferral' | 'idempotency' | 'person' | 'holder',
): string => `offer ${id} ${field}`;

export const ENCRYPTED_IN_OFFERS = (
  [
    ['claims', 'claims'],
    ['reference.offer', 'reference'],
    ['deferral.order', 'deferral'],
    ['deferral.others.order', 'deferral'],
    ['idempotency.exchange', 'idempotency'],
    ['person', 'person'],
    ['holder', 'holder'],
  ] as const
).map(([path, field]): EncryptedField => ({
  collection: 'issuer_offers',
  path,
  placeOf: (id) => placeOf(id, field),
}));

const LOOKUP_FIELDS = [
  'codeHash',
  'access.tokenHash',
  'reference.hash',
  'issuerStateHash',
  'redeemed.codeHash',
  'renewal.tokenHash',
  'renewal.previousHash',
] as const;
type LookupField = '_id' | (typeof LOOKUP_FIELDS)[number];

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
  const lookups = (['_id', ...LOOKUP_FIELDS] as const).map((field) => [
    field,
    batchedLookups(offers, field, { stages }),
  ]);
  return {
    insertOffer: batchedInserts(offers),
    offerBy: Object.fromEntries(lookups) as OfferAccess['offerBy'],
  };
}

export const WAS_ISSUED = { 'issued.at': { $exists: true } };

export function openOffers(db: Db): Promise<Collection<Offer>> {
  return openCollection(db, 'issuer_offers', [
    ...LOOKUP_FIELDS.map((field) => ({ key: { [field]: 1 }, sparse: true })),
    { key: { 'renewal.expiresAt': 1 }, sparse: true },
    { key: { 'idempotency.keyHash': 1 }, sparse: true, unique: true },
    { key: { phase: 1, expiresAt: 1 } },
    { key: { claimsKeptUntil: 1 }, sparse: true },
    OUTBOX_INDEX,
    UNPUBLISHED_INDEX,
    { key: { phase: 1, validUntil: 1 }, partialFilterExpression: WAS_ISSUED },
  ]);
}
