import { StorageCipher } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import { type CommonValues, describeFault, type SettingFault, SettingsError } from '@svc-trust/settings';
import {
  ANNOUNCE_PAUSE_MS,
  connectMongodb,
  createMongoClient,
  databaseOf,
  DataFormat,
  type EncryptedField,
  type Migration,
  NewerFormatError,
  sampleKeyIds,
  withDeadline,
} from '@svc-trust/stores';
import type { Db } from 'mongodb';
import type { ServiceContext } from './context';
import { type ClaimedIdentity, recordIdentity } from './recorded-identity';

export const NEWER_FORMAT_REMEDY =
  'Run that release or a later one, or restore a backup from before its migration.';

export const MISSING_KEYS_REMEDY =
  'Add the keys that were in use before. Drop an old key only after `svc-trust reencrypt`.';

export interface DataOwner {
  name: string;
  /** Names the default database. Services that share their data have the same owner. */
  dataOwner: string;
  /** What `--migrate` does to the owner's data, for each format after the first. */
  migrations?: readonly Migration[];
  /** All of them: the start checks their keys, and `--reencrypt` renews them. */
  encrypted?: readonly EncryptedField[];
}

type Lifetime = Pick<ServiceContext, 'name' | 'log' | 'stopping' | 'onStop' | 'watch' | 'repeat'>;

export function databaseAccess(
  settings: CommonValues,
  { dataOwner, encrypted = [] }: DataOwner,
  lifetime: Lifetime,
  identity?: ClaimedIdentity,
): Pick<ServiceContext, 'openDatabase' | 'formatToWrite'> {
  const client = createMongoClient(settings.MONGODB_URL, lifetime.name);
  const db = databaseOf(client, settings, dataOwner);
  const format = new DataFormat(db, dataOwner);
  return {
    formatToWrite: () => format.current,
    openDatabase: async () => {
      lifetime.onStop(() => client.close());
      await connectMongodb(client, lifetime.log, lifetime.stopping);
      await format.announce().catch((error: unknown) => {
        if (!(error instanceof NewerFormatError)) throw error;
        throw new SettingsError([{ detail: `MONGODB_URL: ${error.message}`, remedy: NEWER_FORMAT_REMEDY }]);
      });
      const lack = await findMissingKeys(db, encrypted, settings);
      if (lack?.opensNothing) throw new SettingsError([lack]);
      if (lack) lifetime.log.warn(describeFault(lack), { about: 'settings' });
      if (identity) await recordIdentity(db, dataOwner, identity);
      lifetime.repeat('checking the format of the stored data', ANNOUNCE_PAUSE_MS, () => format.announce());
      const isUp = async (): Promise<boolean> =>
        format.isReadable && (await withDeadline(db.command({ ping: 1 }))).ok === 1;
      lifetime.watch('mongodb', { essential: true, isUp });
      return db;
    },
  };
}

export async function findMissingKeys(
  db: Db,
  encrypted: readonly EncryptedField[],
  { DATA_ENCRYPTION_KEYS: keys = [] }: CommonValues,
): Promise<(SettingFault & { opensNothing: boolean }) | undefined> {
  const { keyIds } = new StorageCipher(keys);
  const needed = await sampleKeyIds(db, encrypted);
  const missing = needed.filter((id) => !keyIds.includes(id));
  if (missing.length === 0) return undefined;
  const opensNothing = missing.length === needed.length;
  const fault =
    keys.length === 0
      ? 'not set, but the stored data is encrypted'
      : `it opens ${opensNothing ? 'none' : 'only a part'} of the stored data`;
  return {
    opensNothing,
    detail: `DATA_ENCRYPTION_KEYS: ${fault}; ${db.databaseName} needs the keys with the ids ${quote(missing)}`,
    remedy: MISSING_KEYS_REMEDY,
  };
}
