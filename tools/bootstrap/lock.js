import { linkSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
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
      if (tryLink(draft, path)) return undefined;
      const owner = ownerOf(path);
      if (owner && isRunning(owner)) return owner.pid;
      removeIfStale(path);
    }
  } finally {
    rmSync(draft, { force: true });
  }
}

/**
 * @param {string} file
 * @param {string} name
 * @returns {boolean} false if the name is taken, or the file is gone
 */
function tryLink(file, name) {
  try {
    linkSync(file, name);
    return true;
  } catch (error) {
    if (['EEXIST', 'ENOENT'].includes(/** @type {NodeJS.ErrnoException} */ (error).code ?? '')) return false;
    throw error;
  }
}

/**
 * One process at a time judges a lock, through a second name for it. So none removes its successor.
 * @param {string} path
 * @returns {void}
 */
function removeIfStale(path) {
  const judged = `${path}.judged`;
  if (tryLink(path, judged)) {
    const owner = ownerOf(judged);
    if (!owner || !isRunning(owner)) rmSync(path, { force: true });
    rmSync(judged, { force: true });
  } else if (Date.now() - (statSync(judged, { throwIfNoEntry: false })?.ctimeMs ?? Infinity) > 2000) {
    // Its judge has crashed too.
    rmSync(judged, { force: true });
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
 * @param {AbortSignal} signal
 * @param {() => Promise<Result>} task
 * @returns {Promise<Result>}
 */
export async function withLock(path, signal, task) {
  for (let waited = false, owner; (owner = tryLock(path)) !== undefined; waited = true) {
    if (!waited) console.log(`Waiting for process ${owner}, which is installing or building`);
    await sleep(200, undefined, { signal });
  }
  try {
    return await task();
  } finally {
    rmSync(path, { force: true });
  }
}
