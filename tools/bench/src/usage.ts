import { readdirSync, readFileSync } from 'node:fs';

// The unit of /proc's times, on every Linux.
const MS_PER_TICK = 10;

function readStat(pid: string): { pid: number; parent: number; ms: number }[] {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /, '')
      .split(' ')
      .map(Number);
    // User and system time: its own, and that of its children that have ended.
    const ticks = fields.slice(11, 15).reduce((sum, value) => sum + value);
    return [{ pid: Number(pid), parent: fields[1] ?? 0, ms: ticks * MS_PER_TICK }];
  } catch {
    // It has just ended, so its parent has its time now.
    return [];
  }
}

/** The CPU time so far of each process, with all its threads and children: PostgreSQL has a child for each connection. */
export function cpuMs(pids: number[]): number[] {
  const all = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap(readStat);
  const total = (pid: number): number =>
    all
      .filter(({ parent }) => parent === pid)
      .reduce((sum, child) => sum + total(child.pid), all.find((one) => one.pid === pid)?.ms ?? NaN);
  return pids.map(total);
}

/** Resident memory in MB of 1,000,000 bytes: now, or the most that it has ever been. */
export function residentMb(pid: number, which: 'VmRSS' | 'VmHWM' = 'VmRSS'): number {
  return (
    (Number(new RegExp(`${which}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) *
      1024) /
    1e6
  );
}
