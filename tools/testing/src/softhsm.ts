import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe } from '@jest/globals';
import { scratchDirectory } from './test-run';

const MODULE = [
  '/usr/lib/softhsm/libsofthsm2.so',
  '/usr/lib64/pkcs11/libsofthsm2.so',
  '/opt/homebrew/lib/softhsm/libsofthsm2.so',
  '/usr/local/lib/softhsm/libsofthsm2.so',
].find((path) => existsSync(path));

function hasAddon() {
  try {
    return Boolean(createRequire(import.meta.url).resolve('pkcs11js'));
  } catch {
    return false;
  }
}

export const describeWithHsm =
  (MODULE && hasAddon()) || process.env.REQUIRE_TEST_TOOLS ? describe : describe.skip;

/** Makes a SoftHSM token with these PKCS#8 keys, by label, and returns the settings that use it. */
export function createHsmToken(keys) {
  const directory = scratchDirectory();
  const SOFTHSM2_CONF = join(directory, 'softhsm2.conf');
  writeFileSync(SOFTHSM2_CONF, `directories.tokendir = ${scratchDirectory()}\n`);
  const run = (...args) => execFileSync('softhsm2-util', args, { env: { ...process.env, SOFTHSM2_CONF } });
  run('--init-token', '--free', '--label', 'test', '--so-pin', '12345678', '--pin', '246810');
  for (const [index, [label, pem]] of Object.entries(keys).entries()) {
    writeFileSync(join(directory, label), pem);
    run(
      '--import',
      join(directory, label),
      '--token',
      'test',
      '--label',
      label,
      '--id',
      `0${index}`,
      '--pin',
      '246810',
    );
  }
  return {
    SOFTHSM2_CONF,
    SIGNING_KEY_MANAGEMENT_METHOD: 'pkcs11',
    HSM_MODULE_PATH: MODULE,
    HSM_USER_PIN: '246810',
  };
}

/** SoftHSM behind a module whose faults a test switches on and off. faulty-hsm.c has their names. */
export function createFaultyHsm() {
  const folder = scratchDirectory();
  const [modulePath, calls] = [join(folder, 'module.so'), join(folder, 'calls')];
  const macros = [`-DREAL_MODULE="${MODULE}"`, `-DFOLDER="${folder}"`];
  execFileSync('cc', [
    '-shared',
    '-fPIC',
    ...macros,
    '-o',
    modulePath,
    'tools/testing/src/faulty-hsm.c',
    '-ldl',
  ]);
  writeFileSync(calls, '');
  return {
    modulePath,
    begin: (fault) => writeFileSync(join(folder, fault), ''),
    end: (fault) => rmSync(join(folder, fault)),
    count: (call) =>
      readFileSync(calls, 'utf8')
        .split('\n')
        .filter((line) => line === call).length,
  };
}
