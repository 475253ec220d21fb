import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { identify, type ProcessIdentity } from '@svc-trust/bootstrap';
import { writeJsonFile } from '../paths';
import { endProcess, ledgerPath, signalGroup } from './leftovers';

export interface ProcessSpec {
  name: string;
  command: string;
  args: string[];
  env?: NodeJS.ProcessEnv;
  isReady(): Promise<boolean>;
}

export interface SupervisorOptions {
  directory: string;
  signal?: AbortSignal;
  onRestart?: (name: string, cause: string) => void;
}

interface Supervised {
  spec: ProcessSpec;
  identity?: ProcessIdentity;
  /** Why it ended, if it did so before it was ever ready. */
  failure?: string;
  phase: 'starting' | 'running' | 'stopped';
  pauseMs: number;
}

const READY_WITHIN_MS = 120_000;
const FIRST_PAUSE_MS = 200;
const MAX_PAUSE_MS = 5000;

/** Starts processes with their output in a log file, and starts again one that dies. */
export class Supervisor {
  private readonly processes = new Map<string, Supervised>();

  constructor(private readonly options: SupervisorOptions) {
    mkdirSync(join(options.directory, 'logs'), { recursive: true });
  }

  get pids(): Record<string, number> {
    return Object.fromEntries(this.identities().map(([name, { pid }]) => [name, pid]));
  }

  specOf(name: string): ProcessSpec | undefined {
    return this.processes.get(name)?.spec;
  }

  logPath(name: string): string {
    return join(this.options.directory, 'logs', `${name}.log`);
  }

  /** Resolves when the process is ready. If it ends first, the error has the end of its log. */
  async start(spec: ProcessSpec): Promise<void> {
    this.options.signal?.throwIfAborted();
    const supervised: Supervised = { spec, phase: 'starting', pauseMs: FIRST_PAUSE_MS };
    this.processes.set(spec.name, supervised);
    closeSync(openSync(this.logPath(spec.name), 'w'));
    this.spawn(supervised);
    for (const deadline = Date.now() + READY_WITHIN_MS; !(await spec.isReady().catch(() => false));) {
      if (Date.now() > deadline) supervised.failure = `not ready after ${READY_WITHIN_MS / 1000} s`;
      if (supervised.failure) {
        const tail = readFileSync(this.logPath(spec.name), 'utf8')
          .trimEnd()
          .split('\n')
          .slice(-20)
          .join('\n');
        throw new Error(
          `${spec.name} did not start (${supervised.failure}). The end of ${this.logPath(spec.name)}:\n${tail}`,
        );
      }
      await sleep(50, undefined, { signal: this.options.signal });
    }
    if (supervised.phase === 'starting') supervised.phase = 'running';
  }

  async stop(names: readonly string[] = [...this.processes.keys()]): Promise<void> {
    const stopping = names.flatMap((name) => this.processes.get(name) ?? []);
    for (const supervised of stopping) supervised.phase = 'stopped';
    await Promise.all(stopping.flatMap(({ identity }) => (identity ? endProcess(identity) : [])));
  }

  private spawn(supervised: Supervised): void {
    const { name, command, args, env } = supervised.spec;
    const log = openSync(this.logPath(name), 'a');
    // Detached, so that Ctrl-C reaches the launcher alone, which then stops things in order.
    const child = spawn(command, args, { env, stdio: ['ignore', log, log], detached: true });
    closeSync(log);
    const { pid } = child;
    const startedAt = Date.now();
    supervised.identity = pid === undefined ? undefined : identify(pid);
    writeJsonFile(ledgerPath(this.options.directory), Object.fromEntries(this.identities()));

    const ended = (cause: string): void => {
      if (pid !== undefined) signalGroup(pid, 'SIGKILL');
      supervised.identity = undefined;
      if (supervised.phase !== 'running') {
        supervised.failure = cause;
        return;
      }
      const diedYoung = Date.now() - startedAt < MAX_PAUSE_MS;
      supervised.pauseMs = diedYoung ? Math.min(2 * supervised.pauseMs, MAX_PAUSE_MS) : FIRST_PAUSE_MS;
      setTimeout(() => {
        if (supervised.phase !== 'running') return;
        this.spawn(supervised);
        this.options.onRestart?.(name, cause);
      }, supervised.pauseMs);
    };
    child.once('error', ({ message }) => ended(message));
    child.once('exit', (code, signal) => ended(signal ?? `exit code ${String(code)}`));
  }

  private identities(): [string, ProcessIdentity][] {
    return [...this.processes].flatMap(([name, { identity }]) => (identity ? [[name, identity]] : []));
  }
}
