import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCommand, withLock } from '@svc-trust/bootstrap';
import { ROOT } from '@svc-trust/stack';
import { testRun } from './test-run';

/** A service as its image holds it, which starts in less than half the time. It is bundled once for each run. */
export async function imageProgram(service) {
  const folder = join(testRun().directory, 'programs', service);
  const [bundle, done] = [join(folder, 'bundle'), join(folder, 'done')];
  await withLock(`${folder}.lock`, new AbortController().signal, async () => {
    if (existsSync(done)) return;
    await runCommand(process.execPath, [
      'tools/bootstrap/bundle-standalone.js',
      `services/${service}/src/main.ts`,
      bundle,
    ]);
    // For the HSM's native addon.
    symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
    writeFileSync(done, '');
  });
  return join(bundle, 'main.mjs');
}
