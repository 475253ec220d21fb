// Installs the package as its users do, outside the checkout.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { runProgram, scratchDirectory, testRun } from '@svc-trust/testing';

jest.setTimeout(900_000);

const PROGRAM = `
import { ApiRefusal, type Verification, verifierClient } from 'svc-trust/client';
const verifier = verifierClient({ url: 'http://localhost' });
export const wait: (id: string) => Promise<Verification> = verifier.waitForResult;
// @ts-expect-error A misspelt field must not compile.
export const misspelt = () => verifier.createVerification({ dcqlQuery: {} });
console.log(new ApiRefusal('url', 400, { error: 'a_code' }).code);
`;

const PAGE = `
import { showVerification } from 'svc-trust/browser';
export const shown: Promise<'button' | 'link'> = showVerification(document.body, { verification_deeplink: 'av://' });
`;

function succeed(cwd, command, ...args) {
  // What npm has put there for this run describes the checkout, and would lead the inner npm back to it.
  const inherited = Object.keys(process.env).filter((name) =>
    /^(npm_(?!config_)|npm_config_local_prefix|NX_|SVC_TRUST_HOME)/.test(name),
  );
  const env = { ...Object.fromEntries(inherited.map((name) => [name, undefined])), ...testRun().stores };
  const { status, stdout, stderr } = runProgram(command, args, { cwd, env, timeout: 800_000 });
  if (status !== 0) throw new Error(`${command} ${args.join(' ')} ended with ${status}:\n${stdout}${stderr}`);
  return stdout;
}

function pack() {
  const folder = scratchDirectory();
  return join(folder, succeed('.', 'npm', 'pack', '--silent', '--pack-destination', folder).trim());
}

describe.each([
  ['the tarball', pack],
  ['a git URL, which has the last commit,', () => `git+file://${resolve('.')}`],
])('an install of %s', (_source, specifier) => {
  const folder = mkdtempSync(join(tmpdir(), 'svc-trust-user-'));
  const npx = (...args) => succeed(folder, 'npx', '--no', '--', ...args);
  beforeAll(() => {
    writeFileSync(join(folder, 'package.json'), '{"type": "module"}');
    succeed(folder, 'npm', 'install', '--no-audit', '--no-fund', specifier());
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  test('gives both commands', () => {
    expect(npx('svc-trust', '--version').trim()).toBe(JSON.parse(readFileSync('package.json')).version);
    writeFileSync(
      join(folder, 'did.jsonl'),
      npx('didtoolbox', 'create', '-u', 'https://registry.example/api/v1/did/1'),
    );
    expect(JSON.parse(npx('didtoolbox', 'verify', 'did.jsonl')).did).toMatch(/^did:tdw:/);
  });

  test('gives the client, with its types', () => {
    writeFileSync(join(folder, 'program.ts'), PROGRAM);
    succeed(folder, resolve('node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', 'program.ts');
    expect(succeed(folder, process.execPath, 'program.js')).toBe('a_code\n');
  });

  test('gives the browser helper, with its types, and with nothing of Node in it', () => {
    writeFileSync(join(folder, 'page.ts'), PAGE);
    succeed(
      folder,
      resolve('node_modules/.bin/tsc'),
      '--strict',
      '--module',
      'nodenext',
      '--noEmit',
      'page.ts',
    );
    const bundle = succeed(
      folder,
      resolve('node_modules/.bin/esbuild'),
      '--bundle',
      '--platform=browser',
      'page.ts',
    );
    expect(bundle).toContain('navigator.credentials.get');
  });

  test('runs the trust loop, and keeps its data outside node_modules', () => {
    expect(JSON.parse(npx('svc-trust', 'demo', '--json'))).toEqual({ passed: true });
    expect(existsSync(join(folder, '.svc-trust', 'state.json'))).toBe(true);
    const installed = (path) => existsSync(join(folder, 'node_modules', 'svc-trust', path));
    expect(['.local', 'dist/playground-page.js', 'tools/playground/page/index.html'].map(installed)).toEqual([
      false,
      true,
      true,
    ]);
    npx('svc-trust', 'reset');
  });
});
