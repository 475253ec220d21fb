import type { Flow } from './flows';
import { cpuMs } from './usage';

export const CLIENTS = 64;

export interface Workload {
  flow: Flow;
  /** Flows in a round. */
  count: number;
  /** The processes whose CPU the figure is about. */
  processes: string[];
  /** For a peer that has webhooks of its own: resolves when it has sent them. */
  settle?: () => Promise<unknown>;
}

export interface Round {
  /** Milliseconds of CPU for one flow, by process. */
  cpu: Record<string, number>;
  perSecond: number;
  latencies: number[];
}

export interface Machine {
  pids(): Record<string, number>;
  /** Resolves when all events have been delivered, so that a round pays for its own. */
  settle(): Promise<void>;
}

export async function runRound(machine: Machine, { flow, count, settle }: Workload): Promise<Round> {
  const steps: (() => Promise<unknown>)[] = [];
  while (steps.length < count) steps.push(await flow());
  const pids = machine.pids();
  const before = cpuMs(Object.values(pids));
  const latencies: number[] = [];
  const start = performance.now();
  const client = async (): Promise<void> => {
    for (let step = steps.pop(); step; step = steps.pop()) {
      const stepStart = performance.now();
      await step();
      latencies.push(performance.now() - stepStart);
    }
  };
  await Promise.all(Array.from({ length: CLIENTS }, client));
  const perSecond = (1000 * count) / (performance.now() - start);
  await (settle ? settle() : machine.settle());
  const after = cpuMs(Object.values(pids));
  const cpu = Object.keys(pids).map(
    (name, index) => [name, ((after[index] ?? NaN) - (before[index] ?? NaN)) / count] as const,
  );
  return { cpu: Object.fromEntries(cpu), perSecond, latencies };
}

export class Result {
  readonly rounds: Round[] = [];

  constructor(readonly workload: Workload) {}

  cpu(processes = this.workload.processes): number[] {
    return this.rounds.map(({ cpu }) => processes.reduce((sum, name) => sum + (cpu[name] ?? NaN), 0));
  }
}

/** The workloads take turns, so that a slow spell of the machine falls on all. The first turns only warm up. */
export async function interleave<Name extends string>(
  machine: Machine,
  rounds: number,
  workloads: Record<Name, Workload>,
  warmUps = 1,
): Promise<Record<Name, Result>> {
  const results = Object.entries<Workload>(workloads).map(
    ([name, workload]) => [name, new Result(workload)] as const,
  );
  for (let turn = 1 - warmUps; turn <= rounds; turn++) {
    process.stderr.write(turn <= 0 ? 'Warming up\n' : `Round ${turn} of ${rounds}\n`);
    for (const [, result] of results) {
      const round = await runRound(machine, result.workload);
      if (turn > 0) result.rounds.push(round);
    }
  }
  return Object.fromEntries(results) as Record<Name, Result>;
}
