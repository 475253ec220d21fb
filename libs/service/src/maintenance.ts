// What an operator runs beside the replicas, on their data.
import { StorageCipher } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import type { CommonValues } from '@svc-trust/settings';
import { createMongoClient, databaseOf, DataFormat, reencrypt } from '@svc-trust/stores';
import type { Db } from 'mongodb';
import type { DataOwner } from './database';

export interface Report {
  ok: boolean;
  /** For --json. */
  facts: object;
  words: string;
}

export type Maintenance = (db: Db, owner: DataOwner, settings: CommonValues) => Promise<Report>;

export const migrateData: Maintenance = async (db, { dataOwner, migrations = [] }) => {
  const format = new DataFormat(db, dataOwner);
  const changed = await format.migrate(migrations);
  return {
    ok: true,
    facts: { formatVersion: format.current, changed },
    words: `The data has format version ${format.current}. Records changed: ${changed}.`,
  };
};

export const reencryptData: Maintenance = async (db, { dataOwner, encrypted = [] }, settings) => {
  await new DataFormat(db, dataOwner).read();
  const facts = await reencrypt(db, encrypted, new StorageCipher(settings.DATA_ENCRYPTION_KEYS ?? []));
  const { changed, left, missingKeyIds } = facts;
  const cause =
    missingKeyIds.length > 0
      ? `DATA_ENCRYPTION_KEYS lacks the keys with the ids ${quote(missingKeyIds)}`
      : 'make sure that every replica has the same first key, and run this again';
  const outcome =
    left === 0
      ? 'All need only the first key now.'
      : `Records that still need another key: ${left}; ${cause}.`;
  return { ok: left === 0, facts, words: `Values encrypted anew: ${changed}. ${outcome}` };
};

export async function maintain(task: Maintenance, owner: DataOwner, settings: CommonValues): Promise<Report> {
  const client = createMongoClient(settings.MONGODB_URL, `${owner.name}-maintenance`);
  try {
    return await task(databaseOf(client, settings, owner.dataOwner), owner, settings);
  } finally {
    await client.close();
  }
}
