import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

/** @type {(text: string) => string} */
export const digest = (text) => createHash('sha256').update(text).digest('hex');

/**
 * Runs a step unless its stamp shows that it has run for these inputs.
 * @param {string} stamp
 * @param {() => string} fingerprint
 * @param {() => Promise<void>} step
 * @returns {Promise<void>}
 */
export async function unlessCurrent(stamp, fingerprint, step) {
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === fingerprint()) return;
  await step();
  writeFileSync(stamp, fingerprint());
}
