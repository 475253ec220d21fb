import { execFile, spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { REFUSAL_CODES } from '@svc-trust/credentials';
import { scratchDirectory, scratchFile, testRun, useScripts } from '@svc-trust/testing';

const script = useScripts();
const hasTools = spawnSync('bash', ['-c', 'hash curl jq']).status === 0 || process.env.REQUIRE_TEST_TOOLS;

(hasTools ? describe : describe.skip)('the walk-through', () => {
  const home = scratchDirectory('stack-');
  let launcher;
  beforeAll(async () => {
    // One stack serves all pages, so the example gets the demo's EU types too.
    const euTypes = readFileSync('tools/stack/demo/eu-types.json', 'utf8').trim().slice(0, -1);
    const metadata = readFileSync('docs/examples/issuer-metadata.jsonc', 'utf8').replace(
      /("credential_configurations_supported": )\{/,
      `$1${euTypes},`,
    );
    launcher = script('start', home, { ...testRun().stores, METADATA_CONFIG_FILE: scratchFile(metadata) });
    await launcher.ready();
  }, 240_000);
  afterAll(() => launcher.signal('SIGTERM').then(() => script('reset', home, testRun().stores).ended));

  // Each `sh` block of a page runs as it is written, and each line `# → text` must be in what it prints.
  test.each([
    'registry',
    'issuer',
    'credentials',
    'authorization',
    'eu-issuing',
    'verifier',
    'eu-wallets',
    'swiss',
    'trust',
    'webhooks',
  ])(
    'of docs/%s.md works as written',
    async (page) => {
      const commands = [...readFileSync(`docs/${page}.md`, 'utf8').matchAll(/^```sh\n([^]*?)^```/gm)]
        .map(([, block]) => block)
        .join('');
      const cwd = scratchDirectory();
      symlinkSync(home, join(cwd, '.local'));
      symlinkSync(resolve('docs'), join(cwd, 'docs'));
      const prelude = `exec 2>&1; trap 'kill $(jobs -p) 2>/dev/null' EXIT; npx() { node "${resolve('dist')}/$1.js" "\${@:2}"; }\n`;
      let { stdout } = await promisify(execFile)('bash', ['-c', `${prelude}${commands}true`], {
        cwd,
        env: { ...process.env, SVC_TRUST_HOME: home },
        timeout: 150_000,
      });

      const expected = [...commands.matchAll(/^# → (.*)$/gm)].flatMap(([, line]) => line.split('…'));
      expect(expected.length).toBeGreaterThan(1);
      for (const text of expected) {
        expect(stdout).toContain(text);
        stdout = stdout.slice(stdout.indexOf(text) + text.length);
      }
    },
    160_000,
  );
});

test('docs/verifier.md has a remedy for every error code', () => {
  const page = readFileSync('docs/verifier.md', 'utf8');
  expect(REFUSAL_CODES.filter((code) => !page.includes(`| \`${code}\``))).toEqual([]);
});

test("a service's --help lists its settings with their defaults", () => {
  const { stdout } = spawnSync(process.execPath, ['dist/issuer.js', '--help'], { encoding: 'utf8' });
  expect(stdout).toMatch(
    /^MONGODB_URL, MONGODB_URL_FILE \(required\)$[^]*^DPOP_REQUIRED \(default: false\)$/m,
  );
});
