import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { runCommand } from '@svc-trust/bootstrap';
import { homeDirectory, ROOT } from './paths';
import { Ports } from './ports';
import { claimDirectory } from './processes/leftovers';
import { Supervisor } from './processes/supervisor';
import { Compose } from './stores/compose';
import { startStores } from './stores/start-stores';

/** Runs jest on stores of its own, in a directory of its own, so that it disturbs no running stack. */
export async function runTests(
  suite: string | undefined,
  jestArgs: string[],
  interrupted: AbortSignal,
): Promise<number> {
  const runs = join(homeDirectory(), 'test-runs');
  mkdirSync(runs, { recursive: true });
  for (const name of readdirSync(runs)) await clearUnlessOwned(join(runs, name));

  const directory = join(runs, String(process.pid));
  const claim = await claimDirectory(directory);
  const supervisor = new Supervisor({ directory, signal: interrupted });
  try {
    const bringsItsOwn = ['faults', 'cluster', 'upgrade'].includes(suite ?? '');
    const stores = bringsItsOwn
      ? undefined
      : await startStores({ directory, ports: new Ports(), supervisor, signal: interrupted });
    const args = [
      '--experimental-vm-modules',
      '--disable-warning=ExperimentalWarning',
      join(ROOT, 'node_modules/jest/bin/jest.js'),
      ...jestArgs,
    ];
    const env = { SVC_TEST_RUN: JSON.stringify({ stores, directory }), SVC_TEST_SUITE: suite };
    return await runCommand(process.execPath, args, { env, show: true, signal: interrupted }).then(
      () => 0,
      () => 1,
    );
  } finally {
    await endTestStacks(directory);
    await supervisor.stop();
    if ('release' in claim) claim.release();
    await clearUnlessOwned(directory);
  }
}

/** Test files start services from directories below the run's, and cannot stop them if jest is killed. */
async function endTestStacks(run: string): Promise<void> {
  const stacks = readdirSync(run).filter((name) => name.startsWith('stack-'));
  await Promise.all(stacks.map((name) => claimDirectory(join(run, name))));
}

async function clearUnlessOwned(run: string): Promise<void> {
  if ('owner' in (await claimDirectory(run))) return;
  await endTestStacks(run);
  await new Compose(run).down({ eraseData: true });
  rmSync(run, { recursive: true, force: true });
}
