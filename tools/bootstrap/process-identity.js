import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

/**
 * A pid alone may have been given to another program since, so it is kept with the time of its start.
 * @typedef {{ pid: number, started: string | undefined }} ProcessIdentity
 */

/**
 * @param {number} pid
 * @returns {ProcessIdentity}
 */
export function identify(pid) {
  if (!existsSync('/proc/self/stat')) {
    const { stdout } = spawnSync('ps', ['-o', 'lstart=', '-p', String(pid)], { encoding: 'utf8' });
    return { pid, started: stdout?.trim() || undefined };
  }
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // After the program's name: the state, and nineteen fields on, the start time. Z has ended.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return { pid, started: fields[0] === 'Z' ? undefined : fields[19] };
  } catch {
    return { pid, started: undefined };
  }
}

/**
 * @param {ProcessIdentity} process
 * @returns {boolean}
 */
export function isRunning({ pid, started }) {
  return started !== undefined && identify(pid).started === started;
}
