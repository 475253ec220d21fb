import { existsSync } from 'node:fs';
import { cpus } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { type StoresOptions, withScratchStack } from '@svc-trust/stack';
import { startProduct } from './product';
import { cost } from './sections/cost';
import { database } from './sections/database';
import { formats } from './sections/formats';
import { lists, stored } from './sections/growth';
import { latency } from './sections/latency';
import { limits } from './sections/limits';
import { memory, soak } from './sections/memory';
import { outages } from './sections/outages';
import { overload } from './sections/overload';
import { peers } from './sections/peers';
import { records } from './sections/records';
import type { Bench } from './sections/section';
import { spreadsheets } from './sections/spreadsheets';
import type { RunningSwiyu } from './swiyu';

const SECTIONS: Record<string, (bench: Bench) => Promise<void>> = {
  peers,
  database,
  cost,
  formats,
  latency,
  lists,
  soak,
  memory,
  stored,
  records,
  spreadsheets,
  limits,
  overload,
  outages,
};

function swiyuOf(url?: string, pids?: string): RunningSwiyu | undefined {
  if (url === undefined && pids === undefined) return undefined;
  if (!url || !/^http:\/\/(127\.0\.0\.1|localhost):\d+\/?$/.test(url))
    throw new Error(
      '--swiyu-url takes the address of a swiyu-verifier on this machine, such as http://127.0.0.1:8080.',
    );
  if (!pids || !/^\d+,\d+$/.test(pids))
    throw new Error(
      "--swiyu-pids takes two process ids, with a comma: the verifier's, then PostgreSQL's main one.",
    );
  const [pid = 0, postgresPid = 0] = pids.split(',').map(Number);
  const missing = [pid, postgresPid].find((id) => !existsSync(`/proc/${id}`));
  if (missing !== undefined) throw new Error(`--swiyu-pids: there is no process ${missing}.`);
  return { url: new URL(url).origin, pid, postgresPid };
}

/** `npm run bench`, whose options are in docs/performance.md. Returns the exit code. */
export async function main(_command: string, args: string[], signal: AbortSignal): Promise<number> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      rounds: { type: 'string', default: '5' },
      profile: { type: 'string' },
      chart: { type: 'string' },
      'swiyu-url': { type: 'string' },
      'swiyu-pids': { type: 'string' },
    },
  });
  const unknown = positionals.find((name) => !(name in SECTIONS));
  if (unknown)
    throw new Error(`There is no section "${unknown}". There are ${Object.keys(SECTIONS).join(', ')}.`);
  if (!/^([1-9]|[1-3]\d)$/.test(values.rounds)) throw new Error('--rounds takes 1 to 39.');
  if (process.platform !== 'linux')
    throw new Error('The benchmark reads CPU and memory from /proc, so it needs Linux.');
  const swiyu = swiyuOf(values['swiyu-url'], values['swiyu-pids']);
  const given = ['MONGODB_URL', 'REDIS_URL', 'AMQP_URL'].find((name) => process.env[name]);
  if (given) throw new Error(`The benchmark fills and measures stores of its own. Unset ${given}.`);

  const crashes: string[] = [];
  const run = async (options: StoresOptions): Promise<void> => {
    const product = await startProduct(
      options,
      values.profile ? ['--cpu-prof', `--cpu-prof-dir=${resolve(values.profile)}`] : [],
    );
    const machine = { pids: () => options.supervisor.pids, settle: () => product.settle() };
    console.log(`\nNode ${process.version} on ${cpus().length} × ${cpus()[0]?.model ?? 'unknown'}`);
    for (const [name, section] of Object.entries(SECTIONS))
      if (positionals.length === 0 || positionals.includes(name))
        await section({
          options,
          product,
          machine,
          rounds: Number(values.rounds),
          swiyu,
          chartFile: values.chart,
        });
    if (crashes.length > 0)
      throw new Error(`The figures are void, because these crashed: ${crashes.join(', ')}`);
  };
  await withScratchStack('bench', { signal, onRestart: (name) => void crashes.push(name) }, (options) =>
    Promise.race([run(options), new Promise((_, reject) => signal.addEventListener('abort', reject))]),
  );
  return 0;
}
