import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { FormatError } from '@svc-trust/encoding';
import { PKI_FOLDERS } from './certificates';
import { asLauncher } from './launcher';
import { loadState, statePath } from './state';
import { Compose } from './stores/compose';
import { dropNamespace } from './stores/drop-namespace';

export function resetStack(): Promise<number> {
  return asLauncher(async (home) => {
    await new Compose(home).down({ eraseData: true });
    // Every start writes the state first. Without it, whatever the folder holds is someone else's.
    if (existsSync(statePath(home))) {
      await dropFromGivenStores(home);
      const folders = ['data', 'logs', ...Object.values(PKI_FOLDERS)].map((name) => join(home, name));
      for (const path of [...folders, statePath(home)]) rmSync(path, { recursive: true, force: true });
    }
    console.log('The local stack is cleared. The next start makes new identities.');
    return 0;
  });
}

async function dropFromGivenStores(home: string): Promise<void> {
  const { MONGODB_URL, AMQP_URL } = process.env;
  try {
    if (!MONGODB_URL && !AMQP_URL) return;
    const state = loadState(home);
    for (const { namespace } of [state, ...Object.values(state.publicInstallations ?? {})])
      await dropNamespace({ MONGODB_URL, AMQP_URL }, namespace);
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    console.log(
      'The state is damaged, so its databases and queues named svc-local-… are left for you to drop.',
    );
  }
}
