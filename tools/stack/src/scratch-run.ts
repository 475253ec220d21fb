import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { homeDirectory } from './paths';
import { Ports } from './ports';
import { claimDirectory } from './processes/leftovers';
import { Supervisor } from './processes/supervisor';
import { SERVICES } from './services/launch';
import { Compose } from './stores/compose';
import type { StoresOptions } from './stores/start-stores';

/** Gives a task a place for stores and services of its own, and leaves nothing of them but their logs. */
export async function withScratchStack<Result>(
  name: string,
  { signal, onRestart }: { signal: AbortSignal; onRestart?: (name: string) => void },
  task: (place: StoresOptions) => Promise<Result>,
): Promise<Result> {
  const directory = join(homeDirectory(), name);
  const claim = await claimDirectory(directory);
  if ('owner' in claim) throw new Error(`Another ${name} run is under way, as process ${claim.owner}.`);
  const clearData = (): void => rmSync(join(directory, 'data'), { recursive: true, force: true });
  clearData();
  const supervisor = new Supervisor({ directory, signal, onRestart });
  try {
    return await task({ directory, ports: new Ports(), supervisor, signal });
  } finally {
    await supervisor.stop(SERVICES);
    await supervisor.stop();
    await new Compose(directory).down({ eraseData: true });
    clearData();
    claim.release();
  }
}
