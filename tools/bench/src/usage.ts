import { readFileSync } from 'node:fs';

// The unit of /proc's times, on every Linux.
const MS_PER_TICK = 10;

/** User and system time of all of a process's threads, the garbage collector's included. */
export function cpuMs(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
    .replace(/^.*\) /, '')
    .split(' ');
  return (Number(fields[11]) + Number(fields[12])) * MS_PER_TICK;
}

/** Resident memory in MB of 1,000,000 bytes: now, or the most that it has ever been. */
export function residentMb(pid: number, which: 'VmRSS' | 'VmHWM' = 'VmRSS'): number {
  return (
    (Number(new RegExp(`${which}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) *
      1024) /
    1e6
  );
}
