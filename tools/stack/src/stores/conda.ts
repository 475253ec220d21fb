import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { runCommand, withLock, withProgress } from '@svc-trust/bootstrap';
import { findOnPath } from './find-on-path';
import type { Store } from './store';

export function findConda(): string | undefined {
  // After `micromamba shell init` the command is a shell function, and only these variables name the program.
  const named = [process.env.MAMBA_EXE, process.env.CONDA_EXE].find((path) => path && existsSync(path));
  return findOnPath('micromamba') ?? findOnPath('mamba') ?? findOnPath('conda') ?? named;
}

const prefixOf = ({ name }: Store): string =>
  join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'svc-trust', name);
// Written last, so that an installation that was cut short is made again.
const markerOf = (store: Store): string => join(prefixOf(store), '.complete');
const programOf = (store: Store): string => join(prefixOf(store), 'bin', store.program);

export function findInCache(store: Store): string | undefined {
  return existsSync(markerOf(store)) && existsSync(programOf(store)) ? programOf(store) : undefined;
}

/** Installs a store from conda-forge into the user's cache, and returns its executable. */
export function installWithConda(conda: string, store: Store, signal: AbortSignal): Promise<string> {
  const prefix = prefixOf(store);
  return withLock(`${prefix}.lock`, signal, async () => {
    if (findInCache(store)) return programOf(store);
    rmSync(prefix, { recursive: true, force: true });
    const args = [
      'create',
      '--yes',
      '--prefix',
      prefix,
      '--override-channels',
      '--channel',
      'conda-forge',
      store.condaPackage,
    ];
    await withProgress(`Installing ${store.title} into ${prefix}`, () => runCommand(conda, args, { signal }));
    writeFileSync(markerOf(store), '');
    return programOf(store);
  });
}
