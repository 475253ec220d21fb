import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { withProgress } from '@svc-trust/bootstrap';
import { messageOf } from '@svc-trust/encoding';
import type { Ports } from '../ports';
import type { Supervisor } from '../processes/supervisor';
import { Compose, hasCompose } from './compose';
import { findConda, findInCache, installWithConda } from './conda';
import { findOnPath } from './find-on-path';
import { mongodb } from './mongodb';
import { rabbitmq } from './rabbitmq';
import { redis } from './redis';
import type { Store, StoreUrls } from './store';

const STORES = [mongodb, redis, rabbitmq];
const CONTAINER_READY_WITHIN_MS = 120_000;

type Source = { url: string } | { program: string } | 'compose';

export interface StoresOptions {
  directory: string;
  ports: Ports;
  supervisor: Supervisor;
  signal: AbortSignal;
}

/** Finds, installs if need be, and starts the three stores. */
export async function startStores(options: StoresOptions): Promise<StoreUrls> {
  const located: [Store, Source][] = [];
  const missing: Store[] = [];
  for (const store of STORES) {
    const source = await locate(store, options.signal);
    if (source) located.push([store, source]);
    else missing.push(store);
  }
  if (missing.length > 0) throw new Error(adviceFor(missing));

  const start = async ([store, source]: [Store, Source]): Promise<[string, string]> => [
    store.setting,
    await startStore(store, source, options),
  ];
  return Object.fromEntries(
    await withProgress('Starting the stores', () => allOrFirstError(located.map(start))),
  ) as StoreUrls;
}

/** Waits for all, even after a failure: a start that is still under way could not be stopped. */
export async function allOrFirstError<Result>(tasks: Promise<Result>[]): Promise<Result[]> {
  await Promise.allSettled(tasks);
  return Promise.all(tasks);
}

export function installedProgram(store: Store): string | undefined {
  return findOnPath(store.program) ?? findInCache(store);
}

async function locate(store: Store, signal: AbortSignal): Promise<Source | undefined> {
  const url = process.env[store.setting]?.trim();
  if (url) return { url };
  const program = installedProgram(store);
  if (program) return { program };
  const conda = findConda();
  if (!conda) return (await hasCompose()) ? 'compose' : undefined;
  try {
    return { program: await installWithConda(conda, store, signal) };
  } catch (error) {
    // conda-forge does not build every store for every platform.
    if (!signal.aborted && (await hasCompose())) return 'compose';
    throw new Error(`${messageOf(error)}\n${adviceFor([store])}`, { cause: error });
  }
}

function adviceFor(missing: Store[]): string {
  const all = (field: 'title' | 'program' | 'setting'): string =>
    missing.map((store) => store[field]).join(', ');
  return [
    `Missing: ${all('title')}. Do one of these, and run the command again:`,
    '  - install micromamba, mamba or conda; the rest is then installed for you from conda-forge',
    '  - install and start Docker, with its Compose plugin',
    `  - put ${all('program')} on PATH`,
    `  - set ${all('setting')} to servers of your own`,
  ].join('\n');
}

async function startStore(
  store: Store,
  source: Source,
  { directory, ports, supervisor, signal }: StoresOptions,
): Promise<string> {
  if (source !== 'compose' && 'url' in source) {
    await store.probe(source.url).catch((error: unknown) => {
      throw new Error(
        `${store.title} at ${store.setting} cannot be used: ${messageOf(error)}. Start it, or unset ${store.setting}.`,
      );
    });
    console.log(`  ${store.title}: from ${store.setting}`);
    return source.url;
  }
  const port = await ports.take(store.name);
  const url = store.urlAt(port);
  const isReady = async (): Promise<boolean> => {
    await store.initialise?.(url);
    await store.probe(url);
    return true;
  };
  if (source === 'compose') {
    await new Compose(directory).up(store, port, signal);
    for (const deadline = Date.now() + CONTAINER_READY_WITHIN_MS; !(await isReady().catch(() => false));) {
      if (Date.now() > deadline)
        throw new Error(`${store.title} did not start in Docker; see \`docker logs\`.`);
      await sleep(250, undefined, { signal });
    }
  } else {
    const dataDirectory = join(directory, 'data', store.name);
    mkdirSync(dataDirectory, { recursive: true });
    await store.run({ program: source.program, port, dataDirectory, ports, supervisor }, isReady);
  }
  console.log(
    `  ${store.title}: port ${port}, from ${source === 'compose' ? 'Docker Compose' : source.program}`,
  );
  return url;
}
