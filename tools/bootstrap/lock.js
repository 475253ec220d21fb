import { linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { identify, isRunning } from './process-identity.js';

/**
 * Takes a lock file, which a crashed owner does not keep.
 * @param {string} path
 * @returns {number | undefined} the pid of the process that holds it, or undefined if it is now ours
 */
export function tryLock(path) {
  mkdirSync(dirname(path), { recursive: true });
  // Linked into place, so that nobody ever reads a lock without its owner.
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, JSON.stringify(identify(process.pid)));
  try {
    for (;;) {
      try {
        linkSync(draft, path);
        return undefined;
      } catch (error) {
        if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EEXIST') throw error;
      }
      const owner = ownerOf(path);
      if (owner && isRunning(owner)) return owner.pid;
      rmSync(path, { force: true });
    }
  } finally {
    rmSync(draft, { force: true });
  }
}

/**
 * @param {string} path
 * @returns {import('./process-identity.js').ProcessIdentity | undefined}
 */
function ownerOf(path) {
  try {
    return JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}

/**
 * Runs a task that only one process may run at a time.
 * @template Result
 * @param {string} path
 * @param {() => Promise<Result>} task
 * @returns {Promise<Result>}
 */
export async function withLock(path, task) {
  for (let waited = false, owner; (owner = tryLock(path)) !== undefined; waited = true) {
    if (!waited) console.log(`Waiting for process ${owner}, which is installing or building`);
    await sleep(200);
  }
  try {
    return await task();
  } finally {
    rmSync(path, { force: true });
  }
}
