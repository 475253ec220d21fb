import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@svc-trust/encoding';
import { type CommonValues, SettingsError } from '@svc-trust/settings';
import {
  type Collection,
  type Db,
  type Document,
  type IndexDescription,
  MongoBulkWriteError,
  MongoClient,
  MongoClientBulkWriteError,
  MongoClientClosedError,
  MongoError,
  MongoNetworkError,
  MongoNotConnectedError,
  MongoServerClosedError,
  MongoServerError,
  MongoSystemError,
  MongoTopologyClosedError,
  MongoWriteConcernError,
} from 'mongodb';
import type { Logger } from 'winston';
import { DeadlineError, QUEUE_LIMIT_MS, SILENCE_LIMIT_MS, withDeadlines } from './deadline';
import { refuseNewerFormats } from './format-version';

/** Every stored document says which layout it has, so that a later release can migrate it. */
export interface StoredDocument {
  _id: string;
  formatVersion: 1;
}

const OUTAGE_ERRORS = [
  MongoClientClosedError,
  MongoNetworkError,
  MongoNotConnectedError,
  MongoServerClosedError,
  MongoSystemError,
  MongoTopologyClosedError,
  MongoWriteConcernError,
];
// Unreachable hosts, time-outs, shutdown, and elections.
const OUTAGE_CODES = new Set<unknown>([
  6, 7, 50, 64, 89, 91, 133, 134, 189, 262, 9001, 10107, 11600, 11601, 11602, 13435, 13436,
]);
const AUTHENTICATION_FAILED = 18;
const INDEX_NOT_FOUND = 27;
const DUPLICATE_KEY = 11000;

export function isMongodbOutage(error: unknown): boolean {
  if (!(error instanceof MongoError)) return error instanceof DeadlineError;
  // The driver wraps whatever stops a bulk write, a lost connection too.
  if (error instanceof MongoClientBulkWriteError)
    return error.writeConcernErrors.length > 0 || isMongodbOutage(error.cause);
  if (
    error instanceof MongoBulkWriteError &&
    (error.result.getWriteConcernError() || isMongodbOutage(error.errorResponse))
  )
    return true;
  return (
    error.name === 'MongoWaitQueueTimeoutError' ||
    OUTAGE_ERRORS.some((kind) => error instanceof kind) ||
    OUTAGE_CODES.has(error.code) ||
    error.hasErrorLabel('RetryableWriteError')
  );
}

export function isDuplicateKey(error: unknown): boolean {
  return error instanceof MongoServerError && error.code === DUPLICATE_KEY;
}

/** Says whether the insert was made. It is not if a unique index has such a document already. */
export async function insertedUnlessPresent(insert: Promise<unknown>): Promise<boolean> {
  try {
    await insert;
    return true;
  } catch (error) {
    if (isDuplicateKey(error)) return false;
    throw error;
  }
}

// What we answer for must survive a crash, and reads must see that and no more.
const ENFORCED: Record<string, string | undefined> = {
  w: 'majority',
  journal: 'true',
  j: 'true',
  readconcernlevel: 'majority',
  readpreference: 'primary',
  readpreferencetags: undefined,
  maxstalenessseconds: undefined,
};

/** Takes out the options that we set ourselves: the driver would let some of them win. */
export function enforceOptions(given: string): { url: string; overridden: string[] } {
  const [, base = given, query = ''] = /^([^?]*)\?(.*)$/s.exec(given) ?? [];
  const options = query
    .split('&')
    .filter(Boolean)
    .map((text) => {
      const [name = '', value] = [...new URLSearchParams(text.toLowerCase())].flat();
      return { text, isOurs: Object.hasOwn(ENFORCED, name), differs: ENFORCED[name] !== value };
    });
  const kept = options.filter(({ isOurs }) => !isOurs).map(({ text }) => text);
  return {
    url: kept.length > 0 ? `${base}?${kept.join('&')}` : base,
    overridden: options.filter(({ isOurs, differs }) => isOurs && differs).map(({ text }) => text),
  };
}

export function createMongoClient(url: string, appName: string): MongoClient {
  return new MongoClient(enforceOptions(url).url, {
    appName,
    writeConcern: { w: 'majority', journal: true },
    readConcern: { level: 'majority' },
    readPreference: 'primary',
    // Busy paths share their round trips, and each connection costs memory here and a thread there.
    ...(!/[?&]maxPoolSize=/i.test(url) && { maxPoolSize: 32 }),
    // An operation that its caller has given up on must not wait in the driver for much longer.
    waitQueueTimeoutMS: QUEUE_LIMIT_MS,
    serverSelectionTimeoutMS: SILENCE_LIMIT_MS,
    connectTimeoutMS: 2 * SILENCE_LIMIT_MS,
    heartbeatFrequencyMS: 2000,
    ignoreUndefined: true,
  });
}

export function databaseOf(client: MongoClient, settings: CommonValues, dataOwner: string): Db {
  const urlNamesDatabase = /^[^/]+\/\/[^/]+\/[^?]/.test(settings.MONGODB_URL);
  return client.db(
    settings.MONGODB_DATABASE ?? (urlNamesDatabase ? undefined : `${settings.STORE_NAMESPACE}-${dataOwner}`),
  );
}

/** Waits for the first connection. From then on the driver reconnects by itself. */
export async function connectMongodb(client: MongoClient, log: Logger, signal: AbortSignal): Promise<void> {
  for (;;) {
    try {
      await client.connect();
      return;
    } catch (error) {
      if (error instanceof MongoServerError && error.code === AUTHENTICATION_FAILED) {
        throw new SettingsError([
          {
            detail: 'MONGODB_URL: MongoDB refuses the user or password',
            remedy: 'Check them, and authSource.',
          },
        ]);
      }
      log.warn('waiting for MongoDB at MONGODB_URL', { error: messageOf(error) });
      await sleep(1000, undefined, { signal });
    }
  }
}

async function dropIndex(collection: Collection, name: string): Promise<void> {
  try {
    await collection.dropIndex(name);
  } catch (error) {
    if (!(error instanceof MongoServerError && error.code === INDEX_NOT_FOUND)) throw error;
  }
}

/** `replaced` names the indexes of earlier releases that these take the place of. They go once these are built. */
export async function openCollection<Stored extends Document>(
  db: Db,
  name: string,
  indexes: readonly IndexDescription[] = [],
  replaced: readonly string[] = [],
): Promise<Collection<Stored>> {
  const collection = db.collection<Stored>(name);
  // Building an index on a full collection may take as long as it likes.
  if (indexes.length > 0) await collection.createIndexes([...indexes]);
  for (const index of replaced) await dropIndex(db.collection(name), index);
  return withDeadlines(collection, db.client, (result) => refuseNewerFormats(name, result));
}
