import { Outbound, trustedPolicy } from '@svc-trust/http';
import {
  type commonSettings,
  type CommonValues,
  type Environment,
  SettingsError,
  type ValuesOf,
} from '@svc-trust/settings';
import {
  createMongoClient,
  databaseOf,
  DataFormat,
  type EncryptedField,
  RedisConnection,
  withDeadline,
} from '@svc-trust/stores';
import type { Db, MongoClient } from 'mongodb';
import { findMissingKeys, MISSING_KEYS_REMEDY, NEWER_FORMAT_REMEDY } from '../database';
import { findIdentityChange } from '../recorded-identity';
import { readSettings, registryAccess, type Service } from '../start-service';
import { type Finding, runCheck } from './findings';

/** Checks a service's settings against the stores, the registry and the network. The service may be running. */
export async function diagnose<Group extends typeof commonSettings>(
  service: Service<Group>,
  environment: Environment,
  { sendsEvent = false } = {},
): Promise<Finding[]> {
  let settings: CommonValues & ValuesOf<Group>, warnings: string[];
  try {
    ({ settings, warnings } = readSettings(service, environment));
  } catch (error) {
    if (!(error instanceof SettingsError)) throw error;
    return error.faults.map((fault) => ({ check: 'settings', ok: false, ...fault }));
  }
  const common: CommonValues = settings;
  const [client, outbound] = [
    createMongoClient(common.MONGODB_URL, `${service.name}-doctor`),
    new Outbound(common),
  ];
  try {
    const db = databaseOf(client, common, service.dataOwner);
    const [mongodb, redis] = await Promise.all([
      checkMongodb(client, db, service.dataOwner),
      checkRedis(common),
    ]);
    const identity = mongodb.ok ? service.identity?.(settings) : undefined;
    const change = identity && (await findIdentityChange(db, service.dataOwner, identity));
    const own = await service.doctor?.({
      settings,
      fetch: outbound.fetchUnder(trustedPolicy),
      registries: registryAccess(common, outbound),
      db: mongodb.ok ? db : undefined,
      sendsEvent,
    });
    return [
      { check: 'settings', ok: true, detail: 'all are well-formed' },
      ...warnings.map((detail) => ({
        check: 'settings',
        ok: true,
        warning: true,
        detail,
      })),
      mongodb,
      ...(mongodb.ok && service.encrypted ? [await checkStorageKeys(db, service.encrypted, common)] : []),
      ...(change ? [{ check: 'identity', ok: false, ...change }] : []),
      ...redis,
      ...(own ?? []),
    ];
  } finally {
    await Promise.all([withDeadline(client.close()).catch(() => undefined), outbound.close()]);
  }
}

async function checkMongodb(client: MongoClient, db: Db, dataOwner: string): Promise<Finding> {
  const remedy =
    'Check that MongoDB runs and has a primary, and the host, user and authSource in MONGODB_URL. The user needs readWrite on the database.';
  const format = new DataFormat(db, dataOwner);
  const finding = await runCheck('MongoDB', remedy, async () => {
    await client.connect();
    // It matches nothing, but needs the right to write and a majority.
    await withDeadline(db.collection<{ _id: string }>('doctor').deleteOne({ _id: 'none' }));
    await format.read();
    return `the database ${db.databaseName} takes writes`;
  });
  return format.isReadable ? finding : { ...finding, remedy: NEWER_FORMAT_REMEDY };
}

function checkStorageKeys(
  db: Db,
  encrypted: readonly EncryptedField[],
  settings: CommonValues,
): Promise<Finding> {
  return runCheck('DATA_ENCRYPTION_KEYS', MISSING_KEYS_REMEDY, async () => {
    const lack = await findMissingKeys(db, encrypted, settings);
    if (lack) throw new Error(lack.detail);
    return 'the oldest and the newest stored values can be opened';
  });
}

async function checkRedis(settings: CommonValues): Promise<Finding[]> {
  if (!settings.REDIS_URL) return [];
  const redis = new RedisConnection(settings.REDIS_URL, settings);
  const remedy =
    'Check that Redis runs, is a primary and has memory left, and the host and password in REDIS_URL.';
  const finding = await runCheck('Redis', remedy, () => redis.probe().then(() => 'it takes writes'));
  redis.close();
  return [finding];
}
