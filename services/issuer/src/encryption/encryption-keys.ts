import {
  DAY_MS,
  type DecryptionJwk,
  type Encrypted,
  generateDecryptionKey,
  type StorageCipher,
} from '@svc-trust/crypto';
import {
  type EncryptedField,
  insertedUnlessPresent,
  openCollection,
  type StoredDocument,
} from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';

interface StoredKey extends StoredDocument {
  key: Encrypted<DecryptionJwk>;
  expiresAt: Date;
}

// A wallet may hold signed metadata for a day after the key's own day.
const KEPT_DAYS = 3;
const placeOf = (id: string): string => `encryption key ${id}`;

export const ENCRYPTED_KEY: EncryptedField = { collection: 'issuer_encryption_keys', path: 'key', placeOf };

/** The keys to which wallets encrypt requests: one a day, named by its date, and the same on every replica. */
export class EncryptionKeys {
  private today: DecryptionJwk | undefined;

  private constructor(
    private readonly keys: Collection<StoredKey>,
    private readonly cipher: StorageCipher,
  ) {}

  static async open(db: Db, cipher: StorageCipher): Promise<EncryptionKeys> {
    const indexes = [{ key: { expiresAt: 1 }, expireAfterSeconds: 0 }];
    return new EncryptionKeys(await openCollection(db, ENCRYPTED_KEY.collection, indexes), cipher);
  }

  async current(): Promise<DecryptionJwk> {
    const _id = new Date().toISOString().slice(0, 10);
    const known = await this.find(_id);
    if (known) return (this.today = known);
    const key = this.cipher.encrypt<DecryptionJwk>({ ...generateDecryptionKey(), kid: _id }, placeOf(_id));
    const expiresAt = new Date(Date.parse(_id) + KEPT_DAYS * DAY_MS);
    await insertedUnlessPresent(this.keys.insertOne({ _id, formatVersion: 1, key, expiresAt }));
    return this.current();
  }

  async find(kid: string): Promise<DecryptionJwk | undefined> {
    if (this.today?.kid === kid) return this.today;
    const stored = await this.keys.findOne({ _id: kid });
    return stored ? this.cipher.decrypt(stored.key, placeOf(kid)) : undefined;
  }
}
