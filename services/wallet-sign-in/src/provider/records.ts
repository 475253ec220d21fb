// What oidc-provider stores, and the claims that go with each grant. Ids are codes and tokens, so only their hashes are kept.
import { type Encrypted, sha256, type StorageCipher } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import { type EncryptedField, openCollection, type StoredDocument } from '@svc-trust/stores';
import type { Collection, Db, IndexDescription } from 'mongodb';
import { type Adapter, type AdapterPayload, errors } from 'oidc-provider';

interface StoredRecord extends StoredDocument {
  payload: Encrypted<AdapterPayload>;
  /** Ties a sign-in's grant, claims, code and access token together. */
  grant?: string;
  isConsumed?: true;
  expiresAt: Date;
}

const placeOf = (id: string): string => `sign-in record ${id}`;
const keyOf = (kind: string, id: string): string => `${kind} ${sha256(id)}`;

export const ENCRYPTED_RECORD: EncryptedField = { collection: 'sign_in_records', path: 'payload', placeOf };

const nothing = (): Promise<undefined> => Promise.resolve(undefined);

/** No session is ever stored, so each sign-in needs a presentation, and no site learns of another's. */
const FORGETFUL: Adapter = {
  upsert: nothing,
  find: nothing,
  findByUid: nothing,
  findByUserCode: nothing,
  consume: nothing,
  destroy: nothing,
  revokeByGrantId: nothing,
};

export class Records {
  private constructor(
    private readonly collection: Collection<StoredRecord>,
    private readonly cipher: StorageCipher,
  ) {}

  static async open(db: Db, cipher: StorageCipher): Promise<Records> {
    const indexes: IndexDescription[] = [
      { key: { expiresAt: 1 }, expireAfterSeconds: 0 },
      { key: { grant: 1 }, sparse: true },
    ];
    return new Records(await openCollection(db, ENCRYPTED_RECORD.collection, indexes), cipher);
  }

  adapterFor(kind: string): Adapter {
    if (kind === 'Session') return FORGETFUL;
    return {
      ...FORGETFUL,
      upsert: (id, payload, seconds = 0) => this.save(kind, id, payload, seconds),
      find: (id) => this.find(kind, id),
      consume: (id) => this.consume(kind, id),
      destroy: async (id) => {
        await this.collection.deleteOne({ _id: keyOf(kind, id) });
      },
      revokeByGrantId: (grantId) => this.erase(grantId),
    };
  }

  /** They last until the code is traded, and from then on as long as the access token. */
  saveClaims(grantId: string, claims: JsonObject, seconds: number): Promise<void> {
    return this.save('Claims', grantId, { grantId, disclosed: claims }, seconds);
  }

  async claimsOf(grantId: string): Promise<JsonObject | undefined> {
    return (await this.find('Claims', grantId))?.disclosed as JsonObject | undefined;
  }

  async erase(grantId: string): Promise<void> {
    await this.collection.deleteMany({ grant: sha256(grantId) });
  }

  private async save(kind: string, id: string, payload: AdapterPayload, seconds: number): Promise<void> {
    const [_id, expiresAt] = [keyOf(kind, id), new Date(Date.now() + seconds * 1000)];
    const grantId = kind === 'Grant' ? id : payload.grantId;
    const grant = grantId && sha256(grantId);
    const set = {
      formatVersion: 1 as const,
      payload: this.cipher.encrypt(payload, placeOf(_id)),
      grant,
      expiresAt,
    };
    await this.collection.updateOne({ _id }, { $set: set }, { upsert: true });
    if (kind === 'AccessToken' && grant) await this.collection.updateMany({ grant }, { $set: { expiresAt } });
  }

  /** MongoDB removes expired documents late, so every read checks the time itself. */
  private async find(kind: string, id: string): Promise<AdapterPayload | undefined> {
    const stored = await this.collection.findOne({ _id: keyOf(kind, id), expiresAt: { $gt: new Date() } });
    return stored
      ? { ...this.cipher.decrypt(stored.payload, placeOf(stored._id)), consumed: stored.isConsumed }
      : undefined;
  }

  /** The library checks first and consumes later, so two replicas could both take one code. */
  private async consume(kind: string, id: string): Promise<void> {
    const unused = { _id: keyOf(kind, id), isConsumed: { $exists: false } };
    const { matchedCount } = await this.collection.updateOne(unused, { $set: { isConsumed: true } });
    if (matchedCount === 0) throw new errors.InvalidGrant('authorization code already consumed');
  }
}
