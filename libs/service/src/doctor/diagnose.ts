import { messageOf } from '@svc-trust/encoding';
import { Outbound, trustedPolicy } from '@svc-trust/http';
import {
  type commonSettings,
  type CommonValues,
  type Environment,
  SettingsError,
  type ValuesOf,
} from '@svc-trust/settings';
import { connectRedis, createMongoClient, databaseOf, DataFormat, withDeadline } from '@svc-trust/stores';
import type { Db, MongoClient } from 'mongodb';
import { NEWER_FORMAT_REMEDY } from '../database';
import { createLog } from '../log';
import { readSettings, registryAccess, type Service } from '../start-service';
import { type Finding, runCheck } from './findings';

/** Checks a service's settings against the stores, the registry and the network. The service may be running. */
export async function diagnose<Group extends typeof commonSettings>(
  service: Service<Group>,
  environment: Environment,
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
    const own = await service.doctor?.({
      settings,
      fetch: outbound.fetchUnder(trustedPolicy),
      registries: registryAccess(common, outbound),
      db: mongodb.ok ? db : undefined,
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

async function checkRedis({ REDIS_URL, STORE_NAMESPACE }: CommonValues): Promise<Finding[]> {
  if (!REDIS_URL) return [];
  const remedy = 'Check that Redis runs and is a primary, and the host and password in REDIS_URL.';
  const finding = await runCheck('Redis', remedy, async () => {
    let cause: unknown;
    const redis = await connectRedis(
      REDIS_URL,
      STORE_NAMESPACE,
      createLog('doctor', 'silent'),
      (error) => (cause ??= error),
    );
    try {
      await redis.set('doctor', 1, 'EX', 1);
      return 'it takes writes';
    } catch (error) {
      throw new Error(messageOf(cause ?? error), { cause: error });
    } finally {
      redis.disconnect();
    }
  });
  return [finding];
}
