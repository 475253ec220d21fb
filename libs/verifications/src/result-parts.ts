// The claims and the evidence of a large submission do not fit into one MongoDB document. They are stored in parts first,
// and the one write that decides the verification then points to them.
import { randomUUID } from 'node:crypto';
import type { Encrypted, StorageCipher } from '@svc-trust/crypto';
import { type EncryptedField, openCollection, type StoredDocument } from '@svc-trust/stores';
import type { Collection, Db, IndexDescription } from 'mongodb';

const PART_LENGTH = 2 ** 20;

interface Part extends StoredDocument {
  verificationId: string;
  text: Encrypted<string>;
  expiresAt: Date;
}

/** Where one value is. The type parameter only remembers what it is. */
export interface PartsOf<Value> {
  id: string;
  /** Of its JSON. */
  length: number;
  readonly holds?: Value;
}

const placeOf = (id: string): string => `verification part ${id}`;

export const ENCRYPTED_IN_PARTS: EncryptedField = { collection: 'verification_parts', path: 'text', placeOf };

const idsOf = ({ id, length }: PartsOf<unknown>): string[] =>
  Array.from({ length: Math.ceil(length / PART_LENGTH) }, (_, index) => `${id} ${index}`);

export class ResultParts {
  private constructor(
    private readonly parts: Collection<Part>,
    private readonly cipher: StorageCipher,
  ) {}

  static async open(db: Db, cipher: StorageCipher): Promise<ResultParts> {
    const indexes: IndexDescription[] = [
      { key: { expiresAt: 1 }, expireAfterSeconds: 0 },
      { key: { verificationId: 1 } },
    ];
    return new ResultParts(await openCollection(db, ENCRYPTED_IN_PARTS.collection, indexes), cipher);
  }

  async write<Value>(verificationId: string, value: Value, expiresAt: Date): Promise<PartsOf<Value>> {
    const json = JSON.stringify(value);
    const place = { id: randomUUID(), length: json.length };
    for (const [index, _id] of idsOf(place).entries()) {
      const text = this.cipher.encrypt(
        json.slice(index * PART_LENGTH, (index + 1) * PART_LENGTH),
        placeOf(_id),
      );
      await this.parts.insertOne({ _id, formatVersion: 1, verificationId, text, expiresAt });
    }
    return place;
  }

  /** Undefined if it has been erased, or has expired. */
  async read<Value>(place: PartsOf<Value>): Promise<Value | undefined> {
    let json = '';
    for (const _id of idsOf(place)) {
      const part = await this.parts.findOne({ _id });
      if (!part) return undefined;
      json += this.cipher.decrypt(part.text, placeOf(_id));
    }
    return JSON.parse(json) as Value;
  }

  async discard(places: readonly PartsOf<unknown>[]): Promise<void> {
    await this.parts.deleteMany({ _id: { $in: places.flatMap(idsOf) } });
  }

  async erase(verificationId: string): Promise<void> {
    await this.parts.deleteMany({ verificationId });
  }
}
