import {
  type Encrypted,
  KEY_PREFIX_LENGTH,
  MissingStorageKeyError,
  type StorageCipher,
  storageKeyIdOf,
} from '@svc-trust/crypto';
import { isArray, isObject, type JsonObject } from '@svc-trust/encoding';
import type { Db } from 'mongodb';
import { withDeadline } from './deadline';

/** Where a service stores encrypted values. */
export interface EncryptedField {
  collection: string;
  /** With dots. It may lead through an array. */
  path: string;
  /** What the value is bound to. `holder` is the object that has it as a member. */
  placeOf: (id: string, holder: JsonObject) => string;
  /** The record's keyed hashes of the value, by their fields. They depend on the key too. */
  hashesOf?: (value: unknown, cipher: StorageCipher) => object;
  /** The service does without a value that it cannot open. */
  isDisposable?: boolean;
}

// From each end of a collection, so that a start takes no longer as the data grows.
const SAMPLE_SIZE = 50;
const WRITES_AT_ONCE = 8;

/** The ids of the keys that the oldest and the newest values need. */
export async function sampleKeyIds(db: Db, fields: readonly EncryptedField[]): Promise<string[]> {
  const ids = new Set<string>();
  for (const { collection, path } of fields.filter(({ isDisposable }) => !isDisposable)) {
    const pipeline = [
      { $limit: SAMPLE_SIZE },
      { $project: { value: `$${path}` } },
      { $unwind: '$value' },
      { $match: { value: { $type: 'string' } } },
      { $group: { _id: { $substrCP: ['$value', 0, KEY_PREFIX_LENGTH] } } },
    ];
    for (const $natural of [1, -1]) {
      const starts = db.collection(collection).aggregate<{ _id: string }>(pipeline, { hint: { $natural } });
      for (const { _id } of await withDeadline(starts.toArray())) ids.add(storageKeyIdOf(_id) ?? '');
    }
  }
  return [...ids].filter(Boolean);
}

interface Found {
  /** With the indexes of arrays. */
  path: string;
  value: Encrypted<unknown>;
  holder: JsonObject;
}

function valuesAt(holder: unknown, [name = '', ...rest]: string[], before = ''): Found[] {
  if (isArray(holder))
    return holder.flatMap((item, index) => valuesAt(item, [name, ...rest], `${before}${index}.`));
  if (!isObject(holder)) return [];
  const value = holder[name];
  if (rest.length > 0) return valuesAt(value, rest, `${before}${name}.`);
  return typeof value === 'string'
    ? [{ path: before + name, value: value as Encrypted<unknown>, holder }]
    : [];
}

export interface Reencryption {
  /** Values that were encrypted anew. */
  changed: number;
  /** Records that still need another key than the first. */
  left: number;
  missingKeyIds: string[];
}

/** Brings all values to the first key. Each write is conditional on the old value, so it loses none of a running replica. */
export async function reencrypt(
  db: Db,
  fields: readonly EncryptedField[],
  cipher: StorageCipher,
): Promise<Reencryption> {
  const [keyId] = cipher.keyIds;
  if (!keyId) throw new Error('DATA_ENCRYPTION_KEYS is not set, so there is no key to encrypt with');
  const missing = new Set<string>();
  let [changed, left] = [0, 0];
  for (const { collection: name, path, placeOf, hashesOf, isDisposable } of fields) {
    // With no deadline: a large collection may take as long as it likes.
    const collection = db.collection<{ _id: string }>(name);
    const outdated = { [path]: { $regex: `^(?!v1\\.${keyId}\\.)` } };
    const renew = async (_id: string, { path: at, value, holder }: Found): Promise<void> => {
      const place = placeOf(_id, holder);
      try {
        const plain = cipher.decrypt(value, place);
        const { modifiedCount } = await collection.updateOne(
          { _id, [at]: value },
          { $set: { [at]: cipher.encrypt(plain, place), ...hashesOf?.(plain, cipher) } },
        );
        changed += modifiedCount;
      } catch (error) {
        if (!(error instanceof MissingStorageKeyError)) throw error;
        if (!isDisposable) missing.add(storageKeyIdOf(value) ?? '');
      }
    };
    const steps = path.split('.');
    const records = collection.find(outdated, { projection: { [String(steps[0])]: 1 } }).stream();
    await records.forEach(
      async (record: { _id: string }) => {
        for (const found of valuesAt(record, steps))
          if (storageKeyIdOf(found.value) !== keyId) await renew(record._id, found);
      },
      { concurrency: WRITES_AT_ONCE },
    );
    if (!isDisposable) left += await collection.countDocuments(outdated);
  }
  return { changed, left, missingKeyIds: [...missing] };
}
