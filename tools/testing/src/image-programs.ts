import { existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCommand, withLock } from '@svc-trust/bootstrap';
import { ROOT, SERVICES } from '@svc-trust/stack';
import { testRun } from './test-run';

const ENTRIES = {
  'svc-trust': 'tools/cli/src/svc-trust/main.ts',
  didtoolbox: 'tools/cli/src/didtoolbox/main.ts',
  'demo-shop': 'tools/demo-shop/src/main.ts',
  'identity-provider': 'tools/stack/src/identity-provider/main.ts',
};

const programsFolder = () => join(testRun().directory, 'programs');

/** A program as its image holds it, which starts in a third of the time. It is bundled once for each run. */
export async function imageProgram(name) {
  const folder = join(programsFolder(), name);
  await withLock(`${folder}.lock`, new AbortController().signal, async () => {
    if (existsSync(`${folder}.done`)) return;
    const entry = ENTRIES[name] ?? `services/${name}/src/main.ts`;
    await runCommand(process.execPath, ['tools/bootstrap/bundle-standalone.js', entry, folder]);
    // The HSM's native addon.
    mkdirSync(join(folder, 'node_modules'), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules/pkcs11js'), join(folder, 'node_modules/pkcs11js'));
    writeFileSync(`${folder}.done`, '');
  });
  return join(folder, 'main.mjs');
}

/** What makes the launcher start such programs. */
export async function imageProgramSettings() {
  for (const name of [...SERVICES, 'identity-provider', 'demo-shop']) await imageProgram(name);
  return { SVC_TRUST_PROGRAMS: programsFolder() };
}
