import type { Document, MongoClient } from 'mongodb';
import { verification } from '../flows';
import { NAMESPACE } from '../product';
import { printTable } from '../report';
import { CLIENTS, runRound } from '../rounds';
import { ourVerifier } from '../setup';
import { type Bench, VERIFICATIONS_A_ROUND } from './section';

const ALONE = 100;

const COLLECTIONS = [
  ['verifier', 'verifications'],
  ['registry', 'registry_status_lists'],
  ['webhooks', 'webhook_endpoints'],
  ['webhooks', 'webhook_deliveries'],
] as const;

interface Cursors {
  cursor: Record<string, number>;
}

interface CollectionStats {
  latencyStats: { reads: { ops: number } };
  storageStats: { indexDetails: Record<string, Cursors> };
}

const writesOf = (tables: Cursors[]): number =>
  tables
    .flatMap(({ cursor }) => ['insert', 'update', 'modify', 'remove'].map((kind) => cursor[`${kind} calls`]))
    .reduce<number>((sum, calls) => sum + (calls ?? 0), 0);

/** MongoDB's own counters, which only ever grow. */
async function readCounters(mongo: MongoClient): Promise<Record<string, number>> {
  const counters: Record<string, number> = {};
  for (const [owner, name] of COLLECTIONS) {
    const [stats] = await mongo
      .db(`${NAMESPACE}-${owner}`)
      .collection(name)
      .aggregate<CollectionStats & Document>([{ $collStats: { latencyStats: {}, storageStats: {} } }])
      .toArray();
    if (!stats) throw new Error(`there is no collection ${name}`);
    counters[`${name}: queries`] = stats.latencyStats.reads.ops;
    counters[`${name}: index writes`] = writesOf(Object.values(stats.storageStats.indexDetails));
  }
  const status = (await mongo.db('admin').command({ serverStatus: 1 })) as {
    metrics: { document: { inserted: number; updated: number } };
    network: { numRequests: number };
    wiredTiger: { log: Record<string, number> };
  };
  counters['Documents inserted'] = status.metrics.document.inserted;
  counters['Documents updated'] = status.metrics.document.updated;
  counters['All round trips'] = status.network.numRequests;
  counters['Journal flushes'] = status.wiredTiger.log['log sync operations'] ?? NaN;
  return counters;
}

/** What MongoDB does for one verification and its webhook: alone, and under load, where requests share round trips. */
export async function database({ product, machine }: Bench): Promise<void> {
  const flow = verification(await ourVerifier(product));
  const count = async (verifications: number, run: () => Promise<unknown>): Promise<[string, number][]> => {
    const before = await readCounters(product.mongo);
    await run();
    await machine.settle();
    return Object.entries(await readCounters(product.mongo)).map(([name, value]) => [
      name,
      (value - (before[name] ?? NaN)) / verifications,
    ]);
  };
  const underLoad = (): Promise<unknown> =>
    runRound(machine, { flow, count: VERIFICATIONS_A_ROUND, processes: [] });
  await underLoad();
  const loaded = await count(VERIFICATIONS_A_ROUND, underLoad);
  const alone = await count(ALONE, async () => {
    for (let done = 0; done < ALONE; done++) {
      const delivered = new Promise((resolve) => (product.onWebhook = resolve));
      await Promise.all([(await flow())(), delivered]);
    }
  });
  product.onWebhook = undefined;
  const rows = alone
    .map(([name, value], index) => [name, value.toFixed(2), (loaded[index]?.[1] ?? NaN).toFixed(2)])
    .filter(([, one, many]) => Number(one) + Number(many) > 0);
  printTable(
    'MongoDB, for each verification and its webhook',
    ['', 'One client', `${CLIENTS} clients`],
    rows,
  );
}
