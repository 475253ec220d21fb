import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { runCommand } from './command.js';
import { withLock } from './lock.js';
import { withProgress } from './progress.js';
import { digest, unlessCurrent } from './stamps.js';

export const NX = 'node_modules/.bin/nx';
export const NX_ENV = { NX_DAEMON: 'false', NX_NO_CLOUD: 'true', NX_ISOLATE_PLUGINS: 'false' };

/** @returns {string} */
function packagesFingerprint() {
  // A native addon fits one major version of Node.
  return digest(process.versions.modules + readFileSync('package-lock.json', 'utf8'));
}

/** @returns {string} */
function buildFingerprint() {
  const files = ['libs', 'services', 'tools', 'dist']
    .filter((folder) => existsSync(folder))
    .flatMap((folder) =>
      readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => `${folder}/${name}`),
    )
    .filter((path) => /\.(ts|js|json|css)$/.test(path) && !/\.test\.ts$|node_modules/.test(path));
  return digest(
    [...files, 'package.json', 'package-lock.json', 'tsconfig.base.json']
      .map((path) => `${path} ${statSync(path).mtimeMs}`)
      .join(),
  );
}

const INSTALLED = 'node_modules/.svc-trust-installed';

/**
 * For npm's `prepare`, which runs before a pack, after an install, and for an install from git.
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export async function prepareForNpm(signal) {
  // The install is our own, and its caller holds the lock.
  if (process.env.SVC_TRUST_INSTALLING) return;
  if (/^(ci|install)/.test(process.env.npm_command ?? '')) {
    // Without the development packages there is nothing to build with.
    if (!existsSync(NX)) return;
    writeFileSync(INSTALLED, packagesFingerprint());
  }
  // `npm pack` prints the tarball's name there, and scripts read it.
  console.log = console.error;
  await prepare({ build: true, signal });
}

/**
 * Installs and builds what is missing or out of date. Commands that run side by side take turns.
 * @param {{ build: boolean, signal: AbortSignal }} options
 * @returns {Promise<void>}
 */
export function prepare({ build, signal }) {
  return withLock('.local/prepare.lock', signal, async () => {
    await unlessCurrent(INSTALLED, packagesFingerprint, () =>
      withProgress('Installing packages', () =>
        runCommand('npm', ['ci', '--include=dev', '--no-audit', '--no-fund'], {
          env: { SVC_TRUST_INSTALLING: 'true', npm_config_dry_run: 'false' },
          signal,
        }),
      ),
    );
    if (!build) return;
    await unlessCurrent('dist/.built', buildFingerprint, () =>
      withProgress('Building', () =>
        runCommand(NX, ['run-many', '--target=build', '--output-style=static'], { env: NX_ENV, signal }),
      ),
    );
  });
}
