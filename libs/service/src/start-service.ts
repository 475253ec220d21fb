import { setMaxListeners } from 'node:events';
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { StorageCipher } from '@svc-trust/crypto';
import type { ResolverOptions } from '@svc-trust/did';
import { messageOf } from '@svc-trust/encoding';
import { Admission, type Api, failingFast, Outbound, registryPolicy } from '@svc-trust/http';
import {
  type commonSettings,
  type CommonValues,
  type Environment,
  loadSettings,
  type SettingsSchema,
  type ValuesOf,
} from '@svc-trust/settings';
import { enforceOptions, isMongodbOutage, RedisConnection } from '@svc-trust/stores';
import { startTracing } from '@svc-trust/tracing';
import type { Express } from 'express';
import { repeatUntil } from './background';
import type { ServiceContext } from './context';
import { databaseAccess, type DataOwner } from './database';
import type { DoctorContext, Finding } from './doctor/findings';
import { createLog, type Logger } from './log';
import { Operations } from './operations';
import type { ClaimedIdentity } from './recorded-identity';
import { listen } from './server';

export interface Service<Group extends typeof commonSettings> extends DataOwner {
  schema: SettingsSchema<Group>;
  /** What `--openapi` prints. */
  api?: Api;
  /** What is allowed in the settings and their files, but will not do what it seems to say. */
  warnings?(settings: ValuesOf<Group>): string[];
  /** What its data belongs to. */
  identity?(settings: ValuesOf<Group>): ClaimedIdentity;
  create(context: ServiceContext<ValuesOf<Group>>): Promise<Express>;
  /** The doctor's checks, beyond those of the settings, MongoDB and Redis. */
  doctor?(context: DoctorContext<ValuesOf<Group>>): Promise<Finding[]>;
}

export interface RunningService {
  port: number;
  operationsPort: number;
  /** Turns unready, answers what is under way, and closes everything. */
  stop(): Promise<void>;
}

// A frozen store must not hold up the clean-ups behind it.
const CLEAN_UP_LIMIT_MS = 6000;
const REDIS_PROBE_PAUSE_MS = 1000;

export function readSettings<Group extends typeof commonSettings>(
  service: Service<Group>,
  environment: Environment,
): { settings: CommonValues & ValuesOf<Group>; warnings: string[] } {
  const warnings: string[] = [];
  const settings = loadSettings(service.schema, environment, (warning) => warnings.push(warning));
  const own = service.warnings?.(settings) ?? [];
  return { settings, warnings: [...warnings, ...storageWarnings(settings, service), ...own] };
}

function storageWarnings(
  { DATA_ENCRYPTION_KEYS, MONGODB_URL }: CommonValues,
  { encrypted }: DataOwner,
): string[] {
  const warnings = enforceOptions(MONGODB_URL).overridden.map(
    (option) =>
      `MONGODB_URL: ${option} has no effect; writes are journalled on a majority, and reads see only those, on the primary`,
  );
  if (encrypted && !DATA_ENCRYPTION_KEYS)
    warnings.push('DATA_ENCRYPTION_KEYS: not set, so personal data and secrets are stored in the clear');
  return warnings;
}

/** Liveness answers first. The API listens once the service is whole. */
export async function startService<Group extends typeof commonSettings>(
  service: Service<Group>,
  environment: Environment,
  logStream?: Writable,
): Promise<RunningService> {
  const { settings, warnings } = readSettings(service, environment);
  const log = createLog(service.name, (settings as CommonValues).LOG_LEVEL, logStream);
  for (const warning of warnings) log.warn(warning, { about: 'settings' });
  for (;;) {
    try {
      return await startOnce(service, settings, log);
    } catch (error) {
      // An election can fall between the first connection and the last index or record that a start writes.
      if (!isMongodbOutage(error)) throw error;
      log.warn('MongoDB went away during the start; starting again', { error: messageOf(error) });
      await sleep(1000);
    }
  }
}

async function startOnce<Group extends typeof commonSettings>(
  service: Service<Group>,
  settings: CommonValues & ValuesOf<Group>,
  log: Logger,
): Promise<RunningService> {
  const { LISTEN_ADDRESS, PORT, OPERATIONS_PORT, DRAIN_DELAY_SEC }: CommonValues = settings;
  const operations = new Operations(service.name);
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const cleanUps: (() => unknown)[] = [];
  const close = async (): Promise<void> => {
    stopping.abort();
    for (const cleanUp of cleanUps.splice(0).reverse()) {
      const done = Promise.resolve()
        .then(cleanUp)
        .catch((error: unknown) => log.warn('a clean-up failed', { error: messageOf(error) }));
      await Promise.race([done, sleep(CLEAN_UP_LIMIT_MS, undefined, { ref: false })]);
    }
  };

  try {
    const probes = await listen(operations, LISTEN_ADDRESS, OPERATIONS_PORT, 'OPERATIONS_PORT');
    cleanUps.push(() => probes.drain());
    const stopTracing = await startTracing(service.name, settings, (error) =>
      log.warn('spans could not be sent to OTEL_EXPORTER_OTLP_ENDPOINT', { error: messageOf(error) }),
    );
    if (stopTracing) cleanUps.push(stopTracing);
    const lifetime: Lifetime = {
      name: service.name,
      log,
      metrics: operations.metrics,
      stopping: stopping.signal,
      onStop: (cleanUp) => cleanUps.push(cleanUp),
      watch: (name, dependency) => operations.dependencies.set(name, dependency),
    };
    const context = await createContext(settings, service, lifetime, service.identity?.(settings));
    const app = await service.create(context);
    const { admit, noteConnection } = new Admission(app, operations.metrics);
    const api = await listen({ handler: admit, onConnection: noteConnection }, LISTEN_ADDRESS, PORT, 'PORT');
    operations.phase = 'ready';
    log.info('ready', { port: api.port, operationsPort: probes.port });
    return {
      port: api.port,
      operationsPort: probes.port,
      stop: async () => {
        operations.phase = 'draining';
        api.releaseClients();
        await sleep(DRAIN_DELAY_SEC * 1000);
        stopping.abort();
        await api.drain();
        await close();
        log.info('stopped');
      },
    };
  } catch (error) {
    await close();
    throw error;
  }
}

type Lifetime = Pick<ServiceContext, 'name' | 'log' | 'metrics' | 'stopping' | 'onStop' | 'watch'>;

async function createContext<Values extends CommonValues>(
  settings: Values,
  owner: DataOwner,
  lifetime: Lifetime,
  identity: ClaimedIdentity | undefined,
): Promise<ServiceContext<Values>> {
  const { log, stopping } = lifetime;
  const outbound = new Outbound(settings);
  const proxies = outbound.proxies.describe();
  if (proxies) log.info('outbound requests use a proxy', proxies);
  lifetime.onStop(() => outbound.close());

  const repeat: ServiceContext['repeat'] = (name, pauseMs, task) => {
    const finished = repeatUntil(stopping, log, { name, pauseMs, task });
    lifetime.onStop(() => finished);
  };
  const redis = settings.REDIS_URL && new RedisConnection(settings.REDIS_URL, settings);
  if (redis) {
    lifetime.onStop(() => redis.close());
    // The next probe logs a failure.
    await redis.probe().catch(() => undefined);
    repeat('writing to Redis at REDIS_URL', REDIS_PROBE_PAUSE_MS, () => redis.probe());
    lifetime.watch('redis', { essential: false, isUp: () => redis.isUp });
  }
  return {
    ...lifetime,
    settings,
    cipher: new StorageCipher(settings.DATA_ENCRYPTION_KEYS ?? []),
    redis,
    outbound,
    registries: registryAccess(settings, outbound),
    ...databaseAccess(settings, owner, { ...lifetime, repeat }, identity),
    repeat,
  };
}

export function registryAccess(settings: CommonValues, outbound: Outbound): ResolverOptions {
  return {
    fetch: failingFast(
      outbound.fetchUnder(registryPolicy(settings.ACCEPTED_REGISTRY_HOSTS, settings.ALLOW_INSECURE_LOOPBACK)),
    ),
    now: () => new Date(),
    clockSkewSec: settings.CLOCK_SKEW_SEC,
    plainLocalhost: settings.ALLOW_INSECURE_LOOPBACK,
  };
}
