import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

function findRoot(directory: string): string {
  const isLast = existsSync(join(directory, 'package.json')) || directory === dirname(directory);
  return isLast ? directory : findRoot(dirname(directory));
}

export const ROOT = findRoot(dirname(fileURLToPath(import.meta.url)));

/** Where the stack keeps its data, logs and state. */
export function homeDirectory(): string {
  // An installed package must not keep them in node_modules, which the next install replaces.
  const isCheckout = existsSync(join(ROOT, 'nx.json'));
  return resolve(process.env.SVC_TRUST_HOME || (isCheckout ? join(ROOT, '.local') : '.svc-trust'));
}

/** Node's arguments for a program: its build in dist, or its image's bundle, which starts faster, if tests bring that. */
export function programArgs(name: string): string[] {
  const { SVC_TRUST_PROGRAMS: bundles } = process.env;
  return bundles
    ? [join(bundles, name, 'main.mjs')]
    : ['--enable-source-maps', join(ROOT, 'dist', `${name}.js`)];
}

/** Readers see the old file or the new one, never half of one. It may hold secrets. */
export function writeJsonFile(path: string, value: unknown): void {
  writeFileSync(`${path}.new`, `${JSON.stringify(value, undefined, 2)}\n`, { mode: 0o600 });
  renameSync(`${path}.new`, path);
}
