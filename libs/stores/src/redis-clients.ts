// REDIS_URL may name one server, Sentinels or nodes of a Cluster. The servers say which they are.
import { quote } from '@svc-trust/encoding';
import type { CommonValues } from '@svc-trust/settings';
import { Cluster, Redis, type RedisOptions, ReplyError } from 'ioredis';

export type RedisClient = Redis | Cluster;
export type RedisSettings = Pick<
  CommonValues,
  'REDIS_SENTINEL_MASTER' | 'REDIS_SENTINEL_PASSWORD' | 'STORE_NAMESPACE'
>;

type Credentials = Pick<RedisOptions, 'username' | 'password'>;
type Server =
  { mode: 'standalone' | 'cluster' } | { mode: 'sentinel'; primaries: string[]; credentials: Credentials };

// An outage must show as 503 within 5 s, and a stall of a second on a busy node must not.
const TIMEOUT_MS = 3000;
const TIMEOUTS = {
  connectTimeout: TIMEOUT_MS,
  commandTimeout: TIMEOUT_MS,
  // A frozen server is dropped, so that not every request has to wait for the time-out.
  socketTimeout: TIMEOUT_MS,
};
const retryStrategy = (attempt: number): number => Math.min(100 * attempt, 1000);

function optionsIn(url: string): RedisOptions {
  const { host, port, family, db, username, password, tls } = new Redis(url, { lazyConnect: true }).options;
  return { host, port, family, db, username, password, tls };
}

async function askServer(url: string, credentials: Credentials): Promise<Server> {
  const once = {
    lazyConnect: true,
    enableReadyCheck: false,
    retryStrategy: null,
    protocol: 2,
    db: 0,
  } as const;
  const redis = new Redis({
    ...optionsIn(url),
    username: undefined,
    password: undefined,
    ...credentials,
    ...TIMEOUTS,
    ...once,
  });
  let cause: unknown;
  redis.on('error', (error) => (cause ??= error));
  try {
    await redis.connect();
    const mode = /^\w+_mode:(sentinel|cluster)/m.exec(await redis.info('server'))?.[1];
    if (mode !== 'sentinel') return { mode: mode ? 'cluster' : 'standalone' };
    const primaries = (await redis.call('SENTINEL', 'MASTERS')) as [label: string, name: string][];
    return { mode, primaries: primaries.map(([, name]) => name), credentials };
  } catch (error) {
    throw cause ?? error;
  } finally {
    redis.disconnect();
  }
}

async function identifyServer(url: string, sentinelPassword: string | undefined): Promise<Server> {
  const { username, password } = optionsIn(url);
  // Sentinels often have no password although their servers do.
  for (const credentials of [
    {},
    sentinelPassword ? { password: sentinelPassword } : { username, password },
  ]) {
    try {
      return await askServer(url, credentials);
    } catch (error) {
      if (!(error instanceof ReplyError)) throw error;
    }
  }
  // Hosted servers may forbid INFO. A wrong password shows again when we connect.
  return { mode: 'standalone' };
}

/** Commands fail at once while Redis is away, and are never sent again: a nonce must not be used twice. */
export async function createRedisClient(
  urls: readonly string[],
  settings: RedisSettings,
): Promise<RedisClient> {
  const server = await Promise.any(
    urls.map((url) => identifyServer(url, settings.REDIS_SENTINEL_PASSWORD)),
  ).catch((error: unknown) => Promise.reject((error as AggregateError).errors[0] as Error));
  const [first = ''] = urls;
  const nodes = urls.map(optionsIn).map(({ host, port, family }) => ({ host, port, family }));
  const { db, username, password, tls } = optionsIn(first);
  const shared = {
    keyPrefix: `${settings.STORE_NAMESPACE}:`,
    lazyConnect: true,
    enableAutoPipelining: true,
    enableOfflineQueue: false,
  };
  const perServer = { ...TIMEOUTS, maxRetriesPerRequest: 0, autoResendUnfulfilledCommands: false };
  if (server.mode === 'cluster') {
    return new Cluster(nodes, {
      ...shared,
      redisOptions: { ...perServer, username, password, tls },
      clusterRetryStrategy: retryStrategy,
      retryDelayOnFailover: 0,
      retryDelayOnClusterDown: 0,
      // Without those retries, nothing else would notice a failover.
      slotsRefreshInterval: 2000,
      // A certificate names the host, and not its address.
      dnsLookup: (host, done) => done(null, host),
    });
  }
  const single = {
    ...shared,
    ...perServer,
    retryStrategy,
    // After a failover the old primary is a replica.
    reconnectOnError: ({ message }: Error) => message.startsWith('READONLY'),
  };
  if (server.mode !== 'sentinel') {
    if (urls.length > 1)
      throw new Error('it names several servers, but they are neither Sentinels nor a Cluster');
    return new Redis(first, single);
  }
  const { primaries, credentials } = server;
  const name = settings.REDIS_SENTINEL_MASTER ?? (primaries.length === 1 ? primaries[0] : undefined);
  if (name === undefined || !primaries.includes(name))
    throw new Error(
      `REDIS_SENTINEL_MASTER must be one of the primaries that the Sentinels watch, ${quote(primaries)}`,
    );
  return new Redis({
    ...single,
    db,
    username,
    password,
    tls,
    name,
    sentinels: nodes,
    sentinelUsername: credentials.username,
    sentinelPassword: credentials.password,
    sentinelTLS: tls ? {} : undefined,
    enableTLSForSentinelMode: Boolean(tls),
    sentinelCommandTimeout: TIMEOUT_MS,
    // One round over the Sentinels for each attempt, so that a start does not wait for them.
    sentinelRetryStrategy: () => null,
    // A former primary may take writes for a while, which are then lost.
    failoverDetector: true,
  });
}
