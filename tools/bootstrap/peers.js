import { readFileSync } from 'node:fs';
import { runCommand } from './command.js';
import { withLock } from './lock.js';
import { withProgress } from './progress.js';
import { digest, unlessCurrent } from './stamps.js';

/** The package of other people's software, which the tests and the benchmark run. */
export const PEERS = 'peers';

/** @returns {Promise<void>} */
export function installPeers() {
  return withLock('.local/peers.lock', new AbortController().signal, () =>
    unlessCurrent(
      `${PEERS}/node_modules/.svc-trust-installed`,
      () => digest(readFileSync(`${PEERS}/package-lock.json`, 'utf8')),
      () =>
        withProgress('Installing Credo', () => runCommand('npm', ['ci', '--ignore-scripts'], { cwd: PEERS })),
    ),
  );
}
