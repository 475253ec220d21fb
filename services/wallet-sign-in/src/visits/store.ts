import { type Encrypted, sha256, type StorageCipher } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import {
  type EncryptedField,
  insertedUnlessPresent,
  openCollection,
  type StoredDocument,
} from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';
import type { Failure } from '../presentations/failures';

/**
 * What the page shows for one step. It takes two verifications: one whose result needs the `response_code`, and one
 * for a QR code, whose wallet is on another device and cannot bring a code back.
 */
export interface WalletRequest {
  scopes: string[];
  sameDevice: { id: string; deeplink: string; browserApiUrl?: string };
  otherDevice?: { id: string; deeplink: string };
  endsAt: number;
}

/** How far one browser has come. */
export interface Progress {
  provenScopes: string[];
  claims: JsonObject;
  subject?: string;
  request?: WalletRequest;
  failure?: Failure;
  /** The site has been told of the failure, so it would take no later success. */
  isGivenUp?: boolean;
}

export interface Revision {
  progress: Progress;
  /** 0 until it is stored. */
  number: number;
}

interface StoredProgress extends StoredDocument {
  content: Encrypted<Progress>;
  revision: number;
  expiresAt: Date;
}

const placeOf = (id: string): string => `sign-in progress ${id}`;

export const ENCRYPTED_PROGRESS: EncryptedField = {
  collection: 'sign_in_progress',
  path: 'content',
  placeOf,
};

export class ProgressStore {
  private constructor(
    private readonly collection: Collection<StoredProgress>,
    private readonly cipher: StorageCipher,
  ) {}

  static async open(db: Db, cipher: StorageCipher): Promise<ProgressStore> {
    const indexes = [{ key: { expiresAt: 1 }, expireAfterSeconds: 0 }];
    return new ProgressStore(await openCollection(db, ENCRYPTED_PROGRESS.collection, indexes), cipher);
  }

  async read(uid: string): Promise<Revision> {
    const stored = await this.collection.findOne({ _id: sha256(uid) });
    if (!stored) return { progress: { provenScopes: [], claims: {} }, number: 0 };
    return { progress: this.cipher.decrypt(stored.content, placeOf(stored._id)), number: stored.revision };
  }

  /** Writes only over the revision that was read. Of two tabs, one returns true. */
  async replace(
    { uid, exp }: { uid: string; exp: number },
    revision: number,
    progress: Progress,
  ): Promise<boolean> {
    const _id = sha256(uid);
    const set = { content: this.cipher.encrypt(progress, placeOf(_id)), revision: revision + 1 };
    if (revision > 0)
      return (await this.collection.updateOne({ _id, revision }, { $set: set })).matchedCount === 1;
    return insertedUnlessPresent(
      this.collection.insertOne({ _id, formatVersion: 1, ...set, expiresAt: new Date(exp * 1000) }),
    );
  }

  async erase(uid: string): Promise<void> {
    await this.collection.deleteOne({ _id: sha256(uid) });
  }
}
