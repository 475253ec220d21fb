import { randomUUID } from 'node:crypto';
import { type IssuerClient, issuerClient, issuerSettings } from '@svc-trust/client';
import { parseStorageKey, randomToken, StorageCipher } from '@svc-trust/crypto';
import type { Db, Document } from 'mongodb';
import { LIST_SIZE } from '../credentials';
import { issuance } from '../flows';
import { succeed } from '../http';
import { NAMESPACE } from '../product';
import { printResults, printTable, printTargets, show } from '../report';
import { interleave, type Result, type Workload } from '../rounds';
import { residentMb } from '../usage';
import type { Bench } from './section';

const [FEW, MANY] = [100_000, 1_000_000];
const AT_ONCE = 5000;

interface Business {
  name: string;
  url: string;
  client: IssuerClient;
  database: Db;
  total: number;
}

/** An issuer whose records are copies of a real one. Each has its own reference and entry, and each list is a cohort. */
async function businessWith({ product }: Bench, total: number): Promise<Business> {
  const [name, key] = [`issuer-${total}`, randomToken()];
  const settings = issuerSettings(product.issuer, product.urls['registry-authoring'], '');
  const url = await product.addIssuer(name, { ...settings, DATA_ENCRYPTION_KEYS: key });
  const client = issuerClient({ url, apiKey: product.apiKey });
  const [database, cipher] = [
    product.mongo.db(`${NAMESPACE}-${name}`),
    new StorageCipher([parseStorageKey(key)]),
  ];
  const offers = database.collection<Document & { _id: string }>('issuer_offers');
  const newList = (): ReturnType<IssuerClient['createStatusList']> =>
    client.createStatusList({ maxLength: LIST_SIZE, config: { bits: 2 } });
  let list = await newList();
  await (
    await issuance(url, product.headers, { type: 'demo-id', statusList: list.statusRegistryUrl })()
  )();
  await product.settle();
  const original = await offers.findOneAndDelete({});
  const hashOf = (text: string, kind: string): string =>
    String(cipher.blindIndexes(text, `offer ${kind}`)[0]);
  for (let start = 0; start < total; start += AT_ONCE) {
    if (start % LIST_SIZE === 0) list = await newList();
    const tags = [`cohort-${Math.floor(start / LIST_SIZE)}`, `class-${Math.floor(start / 10_000)}`];
    const tagHashes = tags.map((tag) => hashOf(tag, 'tag'));
    const copies = Array.from({ length: AT_ONCE }, (_, offset) => {
      const [_id, number] = [randomUUID(), start + offset];
      return {
        ...original,
        _id,
        access: { ...(original?.access as object), tokenHash: randomToken() },
        labels: cipher.encrypt({ reference: String(number), tags }, `offer ${_id} labels`),
        referenceHash: hashOf(String(number), 'reference'),
        tagHashes,
        statusEntries: {
          listId: list.id,
          url: list.statusRegistryUrl,
          bits: 2,
          indexes: [number % LIST_SIZE],
        },
        createdAt: new Date(Date.now() - 1000 * (total - number)),
        endsAt: new Date('2090-01-01'),
      };
    });
    await offers.insertMany(copies);
  }
  await database.client.db('admin').command({ fsync: 1 });
  return { name, url, client, database, total };
}

async function finding(
  { product: { headers }, machine, rounds }: Bench,
  few: Business,
  many: Business,
): Promise<void> {
  const queries: Record<string, [count: number, query: (total: number) => string]> = {
    'A look-up by reference': [2000, (total) => `reference=${Math.floor(Math.random() * total)}`],
    'A page of all': [150, () => ''],
    'A page by tag': [100, () => 'tag=cohort-0'],
    'A page by type and status': [150, () => 'type=demo-id&status=ISSUED'],
    'A page by end': [150, () => 'expires_before=2091-01-01'],
  };
  const workloads = Object.entries(queries).flatMap(([title, [count, query]]) =>
    [few, many].map(({ name, url, total }): [string, Workload] => {
      const read = async (): Promise<void> => {
        const text = await succeed(`${url}/management/api/credentials?${query(total)}`, { headers });
        if (!text.includes('"reference":"')) throw new Error(`${title} found nothing`);
      };
      return [
        `${title}, ${total}`,
        { flow: () => Promise.resolve(read), count, processes: [name, 'mongodb'] },
      ];
    }),
  );
  const results = await interleave(machine, rounds, Object.fromEntries(workloads));
  printResults("Finding credentials. The CPU is the issuer's and MongoDB's", results);
  const cpuOf = (title: string, total: number): number[] => (results[`${title}, ${total}`] as Result).cpu();
  printTargets(
    Object.keys(queries).map((title) => [
      `${title}, a million to 100,000`,
      cpuOf(title, MANY),
      cpuOf(title, FEW),
      1.2,
    ]),
  );
}

async function revoking({ machine }: Bench, { name, client, database }: Business): Promise<void> {
  const contents = database.collection<{ revision: number }>('issuer_status_list_contents');
  const uploads = async (): Promise<number> =>
    (await contents.find().toArray()).reduce((sum, { revision }) => sum + revision, 0);
  const rows: string[][] = [];
  for (const tag of ['class-0', 'cohort-1']) {
    const [before, start] = [await uploads(), performance.now()];
    const { id = '' } = await client.changeStatuses({ status: 'REVOKED', filter: { tag } });
    const { changed } = await client.waitForStatusChange(id);
    const ms = performance.now() - start;
    const peak = residentMb(machine.pids()[name] ?? NaN, 'VmHWM');
    rows.push([
      String(changed),
      show(ms / 1000),
      show(ms / changed),
      String((await uploads()) - before),
      show(peak),
    ]);
    await machine.settle();
  }
  printTable('Revoking in bulk', ['Credentials', 's', 'Each, ms', 'Uploads', "Issuer's peak, MB"], rows);
}

/** Finding among 100,000 and a million credentials, and revoking among the million. */
export async function records(bench: Bench): Promise<void> {
  const [few, many] = [await businessWith(bench, FEW), await businessWith(bench, MANY)];
  await finding(bench, few, many);
  await revoking(bench, many);
}
