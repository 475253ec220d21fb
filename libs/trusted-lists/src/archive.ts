import { sha256 } from '@svc-trust/crypto';
import { isDuplicateKey, openCollection, type StoredDocument } from '@svc-trust/stores';
import type { ListArchive, ListSource } from '@svc-trust/trust';
import { Binary, type Db } from 'mongodb';

interface StoredList extends StoredDocument {
  name: string;
  sequence: number;
  bytes: Binary;
  readAt: Date;
}

/** A list's sequence numbers count for its name and place. With another of either, they start anew. */
export async function openArchive(
  db: Db,
  owner: string,
  { name, url, file, format }: ListSource,
): Promise<ListArchive> {
  const collection = await openCollection<StoredList>(db, `${owner}_trusted_lists`);
  const _id = sha256(JSON.stringify([name, url ?? file, format]));
  return {
    async newest() {
      const stored = await collection.findOne({ _id });
      return stored ? { ...stored, bytes: Buffer.from(stored.bytes.value()) } : undefined;
    },
    async keep({ bytes, sequence, readAt }) {
      const $set = { formatVersion: 1, name, sequence, bytes: new Binary(bytes), readAt } as const;
      await collection
        .updateOne({ _id, sequence: { $lte: sequence } }, { $set }, { upsert: true })
        .catch((error: unknown) => {
          // Another replica has stored a newer one.
          if (!isDuplicateKey(error)) throw error;
        });
    },
  };
}
