import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isRunning, type ProcessIdentity, tryLock } from '@svc-trust/bootstrap';

export const ledgerPath = (directory: string): string => join(directory, 'processes.json');

const GRACE_MS = 10_000;

/** Each process leads a group of its own, so that its helpers end with it. */
export function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-pid, signal);
  } catch {
    // It has ended already.
  }
}

export async function endProcess(identity: ProcessIdentity): Promise<void> {
  if (!isRunning(identity)) return;
  signalGroup(identity.pid, 'SIGTERM');
  // A process that was frozen with SIGSTOP would not see SIGTERM.
  signalGroup(identity.pid, 'SIGCONT');
  for (const deadline = Date.now() + GRACE_MS; isRunning(identity) && Date.now() < deadline;) await sleep(25);
  signalGroup(identity.pid, 'SIGKILL');
  while (isRunning(identity)) await sleep(25);
}

export type Claim = { owner: number } | { leftovers: string[]; release: () => void };

/** Makes a stack's directory ours, unless its launcher is alive. Ends what a crashed launcher left running. */
export async function claimDirectory(directory: string): Promise<Claim> {
  const lock = join(directory, 'launcher.lock');
  const owner = tryLock(lock);
  if (owner !== undefined) return { owner };
  const leftovers = readLedger(directory).filter(([, identity]) => isRunning(identity));
  await Promise.all(leftovers.map(([, identity]) => endProcess(identity)));
  rmSync(ledgerPath(directory), { force: true });
  return { leftovers: leftovers.map(([name]) => name), release: () => rmSync(lock, { force: true }) };
}

function readLedger(directory: string): [string, ProcessIdentity][] {
  try {
    return Object.entries(
      JSON.parse(readFileSync(ledgerPath(directory), 'utf8')) as Record<string, ProcessIdentity>,
    );
  } catch {
    return [];
  }
}
