import { type CommonValues, SettingsError } from '@svc-trust/settings';
import {
  ANNOUNCE_PAUSE_MS,
  connectMongodb,
  createMongoClient,
  databaseOf,
  DataFormat,
  type Migration,
  NewerFormatError,
  withDeadline,
} from '@svc-trust/stores';
import type { ServiceContext } from './context';

export const NEWER_FORMAT_REMEDY =
  'Run that release or a later one, or restore a backup from before its migration.';

type Lifetime = Pick<ServiceContext, 'name' | 'log' | 'stopping' | 'onStop' | 'watch' | 'repeat'>;

export function databaseAccess(
  settings: CommonValues,
  dataOwner: string,
  lifetime: Lifetime,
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
      lifetime.repeat('checking the format of the stored data', ANNOUNCE_PAUSE_MS, () => format.announce());
      const isUp = async (): Promise<boolean> =>
        format.isReadable && (await withDeadline(db.command({ ping: 1 }))).ok === 1;
      lifetime.watch('mongodb', { essential: true, isUp });
      return db;
    },
  };
}

export async function migrateDatabase(
  settings: CommonValues,
  {
    name,
    dataOwner,
    migrations = [],
  }: { name: string; dataOwner: string; migrations?: readonly Migration[] },
): Promise<{ formatVersion: number; changed: number }> {
  const client = createMongoClient(settings.MONGODB_URL, `${name}-migration`);
  try {
    const format = new DataFormat(databaseOf(client, settings, dataOwner), dataOwner);
    const changed = await format.migrate(migrations);
    return { formatVersion: format.current, changed };
  } finally {
    await client.close();
  }
}
