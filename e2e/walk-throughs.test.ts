import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { REFUSAL_CODES } from '@svc-trust/credentials';
import {
  scratchDirectory,
  scratchFile,
  standInCheckout,
  testRun,
  useScripts,
  walkThrough,
} from '@svc-trust/testing';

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

  // The guide to production runs in the cluster suite.
  const guides = readdirSync('docs/guides').filter((name) => name !== 'production.md');
  const pages = readdirSync('docs').filter(
    (name) => name.endsWith('.md') && readFileSync(`docs/${name}`, 'utf8').includes('```sh\n'),
  );
  test.each([...guides.map((name) => `guides/${name}`), ...pages])('of docs/%s works as written', (page) => {
    const cwd = standInCheckout();
    symlinkSync(home, join(cwd, '.local'));
    return walkThrough(`docs/${page}`, { cwd, env: { SVC_TRUST_HOME: home } });
  });
});

test('every link between the docs leads to a file, and to a heading in it', () => {
  const textOf = (path) => readFileSync(path, 'utf8').replace(/^```[^]*?^```/gm, '');
  const anchorsIn = (path) =>
    [...textOf(path).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const docs = readdirSync('docs', { recursive: true }).map((name) => `docs/${name}`);
  const pages = ['README.md', 'CONTRIBUTING.md', 'SECURITY.md', 'charts/svc-trust/README.md', ...docs];
  const broken = pages
    .filter((path) => path.endsWith('.md'))
    .flatMap((page) =>
      [...textOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
        .filter(([, file, anchor]) => {
          const target = file ? join(dirname(page), file) : page;
          return !existsSync(target) || (anchor && !anchorsIn(target).includes(anchor));
        })
        .map(([link]) => `${page}: ${link}`),
    );
  expect(broken).toEqual([]);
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
