import type { Encrypted, PublicJwk, StorageCipher } from '@svc-trust/crypto';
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
import type { CredentialType } from '../metadata/credential-type';
import type { TypeLinks } from '../metadata/type-claims';
import { ENCRYPTED_LABELS, type StoredLabels } from './labels';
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
export interface Offer extends WithOutbox, WithStatus, StoredLabels {
  phase: Phase;
  configurationIds: string[];
  /** For those of its types that were made by the API. */
  typeVersions?: { id: string; version: string }[];
  /** Not stored: the types of these versions, while one is left to collect. */
  types?: ReadonlyMap<string, CredentialType | undefined>;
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
  /**
   * The latest end of what has been issued, and before that `validUntil` or NEVER. Records of commit 3dcc6f4 get it in
   * the background.
   */
  endsAt?: Date;
  /** When `credential.expiring` was sent for that end. */
  noticedAt?: Date;
  /** When it was revoked or cancelled, or expired uncollected. */
  closedAt?: Date;
  /** The last bulk change that moved it, so that one which is taken up again counts it once. */
  changedBy?: string;
  /** Then nothing else is left but its events and its change of status, until these are published. */
  erasedAt?: Date;
  issued?: Issuance & { others?: Issuance[] };
  notification?: { event: z.output<typeof walletEvent>; at: Date };
  idempotency?: { keyHash: string; exchange: Encrypted<Exchange> };
}

interface Exchange {
  requestHash: string;
  answer: CreatedOffer;
  /** The plain hash of a key whose `keyHash` is a keyed one. */
  personalKey?: string;
}

export const personalKeyHashes = (cipher: StorageCipher, plainHash: string): string[] =>
  cipher.blindIndexes(plainHash, 'idempotency key');

/** The first one of an offer's issuances or deferrals holds the others. */
export const withOthers = <Item>(first: (Item & { others?: Item[] }) | undefined): Item[] =>
  first ? [first, ...(first.others ?? [])] : [];

export const placeOf = (
  id: string,
  field: 'claims' | 'reference' | 'deferral' | 'idempotency' | 'person' | 'holder',
): string => `offer ${id} ${field}`;

const encrypted = (path: string, field: Parameters<typeof placeOf>[1]): EncryptedField => ({
  collection: 'issuer_offers',
  path,
  placeOf: (id) => placeOf(id, field),
});

export const ENCRYPTED_IN_OFFERS: EncryptedField[] = [
  encrypted('claims', 'claims'),
  encrypted('reference.offer', 'reference'),
  encrypted('deferral.order', 'deferral'),
  encrypted('deferral.others.order', 'deferral'),
  {
    ...encrypted('idempotency.exchange', 'idempotency'),
    hashesOf: (exchange, cipher) => {
      const { personalKey } = exchange as Exchange;
      return { 'idempotency.keyHash': personalKey && personalKeyHashes(cipher, personalKey)[0] };
    },
  },
  encrypted('person', 'person'),
  encrypted('holder', 'holder'),
  ENCRYPTED_LABELS,
];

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

// Listings name their index. Each ends in the listing's order, so that a page costs the same in any number of records.
export const BY_PHASE = { phase: 1, createdAt: -1, _id: 1 } as const;
export const BY_TYPE = { configurationIds: 1, ...BY_PHASE } as const;
export const BY_END = { phase: 1, endsAt: -1, _id: 1 } as const;
export const BY_REFERENCE = { referenceHash: 1, createdAt: -1, _id: 1 } as const;
export const BY_TAG = { tagHashes: 1, createdAt: -1, _id: 1 } as const;
export const BY_NOTICE = { phase: 1, noticedAt: 1, endsAt: 1 } as const;
export const BY_CLOSING = { phase: 1, closedAt: 1 } as const;

export function openOffers(db: Db, { hasRetention = false } = {}): Promise<Collection<Offer>> {
  return openCollection(db, 'issuer_offers', [
    ...LOOKUP_FIELDS.map((field) => ({ key: { [field]: 1 }, sparse: true })),
    { key: { 'renewal.expiresAt': 1 }, sparse: true },
    { key: { 'idempotency.keyHash': 1 }, sparse: true, unique: true },
    { key: { phase: 1, expiresAt: 1 } },
    { key: { claimsKeptUntil: 1 }, sparse: true },
    OUTBOX_INDEX,
    UNPUBLISHED_INDEX,
    { key: { phase: 1, validUntil: 1 }, partialFilterExpression: WAS_ISSUED },
    ...[BY_PHASE, BY_TYPE, BY_END].map((key) => ({ key })),
    { key: BY_REFERENCE, partialFilterExpression: { referenceHash: { $exists: true } } },
    { key: BY_TAG, partialFilterExpression: { tagHashes: { $exists: true } } },
    { key: BY_NOTICE, partialFilterExpression: WAS_ISSUED },
    { key: { erasedAt: 1 }, sparse: true },
    ...(hasRetention ? [{ key: BY_CLOSING }] : []),
  ]);
}
