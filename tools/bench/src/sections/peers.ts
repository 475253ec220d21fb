import { writeFileSync } from 'node:fs';
import { type Bar, drawChart } from '../chart';
import { startCredo } from '../credo';
import { median, printResults, printTable, printTargets, spread, type Target } from '../report';
import { interleave, type Machine, type Result, runRound, type Workload } from '../rounds';
import { ourVerifier } from '../setup';
import { hostSwiyu, type RunningSwiyu } from '../swiyu';
import { type Bench, EVERYTHING, VERIFIER, verifying } from './section';

const SWIYU = ['swiyu-verifier', 'postgresql'];
const THEIRS = 'swiyu-verifier, everything';
const WARM_UPS = 3;
const SWIYU_ROUND = 1000;
// Java compiles its busy code late, so it gets these rounds more. Their figures are printed, to show that they have levelled off.
const SWIYU_WARM_UPS = 17;

/** Its CPU counts only if it really sent a webhook for each verification. */
async function swiyuWorkload(machine: Machine, running: RunningSwiyu): Promise<Workload> {
  const swiyu = await hostSwiyu(running);
  const workload = await verifying(swiyu, SWIYU_ROUND, SWIYU);
  let sent = await swiyu.settle();
  workload.settle = async () => {
    const before = sent;
    sent = await swiyu.settle();
    if (sent - before < SWIYU_ROUND)
      throw new Error(`swiyu-verifier sent ${sent - before} webhooks for ${SWIYU_ROUND} verifications`);
  };
  for (let round = 0; round < SWIYU_WARM_UPS; round++) {
    const { cpu } = await runRound(machine, workload);
    process.stderr.write(`Warming up swiyu-verifier: ${cpu['swiyu-verifier']?.toFixed(1) ?? ''} ms\n`);
  }
  return workload;
}

const bar = (name: string, note: string, result: Result, parts: string[][]): Bar => ({
  name,
  note,
  values: parts.map((processes) => median(result.cpu(processes))),
});

/** The same verification in our services, in Credo and, if one is running, in swiyu-verifier. */
export async function peers(bench: Bench): Promise<void> {
  const { options, product, rounds, swiyu, chartFile } = bench;
  const credo = await startCredo(options);
  const machine = {
    ...bench.machine,
    pids: () => ({
      ...bench.machine.pids(),
      ...(swiyu && { 'swiyu-verifier': swiyu.pid, postgresql: swiyu.postgresPid }),
    }),
  };
  const results = await interleave(
    machine,
    rounds,
    {
      'Credo, with a status list': await verifying(credo.withList, 256, ['credo']),
      'SVC Trust, everything': { ...(await verifying(await ourVerifier(product))), processes: EVERYTHING },
      'Credo, without a status list': await verifying(credo.withoutList, 768, ['credo']),
      ...(swiyu && ({ [THEIRS]: await swiyuWorkload(machine, swiyu) } as object)),
    },
    WARM_UPS,
  );
  printResults('A verification, here and in the peers', results);

  const ours = results['SVC Trust, everything'];
  const [withList, withoutList] = [
    results['Credo, with a status list'],
    results['Credo, without a status list'],
  ];
  const theirs = (results as Partial<Record<string, Result>>)[THEIRS];
  printTable(
    'CPU by process',
    ['Process', 'ms'],
    [ours, ...(theirs ? [theirs] : [])].flatMap((result) =>
      result.workload.processes.map((name) => [name, spread(result.cpu([name]))]),
    ),
  );
  const toSwiyu: Target[] = theirs ? [['Everything to swiyu-verifier', ours.cpu(), theirs.cpu(), 0.5]] : [];
  printTargets([
    ['The two verifier services to Credo', ours.cpu(VERIFIER), withList.cpu(), 0.1],
    ['The same, to Credo without a status list', ours.cpu(VERIFIER), withoutList.cpu(), 0.5],
    ['Everything to Credo', ours.cpu(), withList.cpu(), 0.25],
    ...toSwiyu,
  ]);

  if (!chartFile) return;
  const others = EVERYTHING.filter((name) => name !== 'mongodb' && !VERIFIER.includes(name));
  const stores = 'stores it and sends a webhook';
  const bars = [
    bar('SVC Trust', stores, ours, [VERIFIER, ['mongodb'], others]),
    ...(theirs ? [bar('swiyu-verifier', stores, theirs, [['swiyu-verifier'], ['postgresql']])] : []),
    bar('Credo', 'stores nothing and sends nothing', withList, [['credo']]),
  ];
  writeFileSync(chartFile, drawChart('CPU for one verification. Shorter is better', bars));
}
