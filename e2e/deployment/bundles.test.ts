import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';

const folder = mkdtempSync(join(tmpdir(), 'bundle-'));
afterAll(() => rmSync(folder, { recursive: true }));

test("a service's image holds, and lists, only the packages that it uses", () => {
  const entry = 'services/webhook-dispatcher/src/main.ts';
  execFileSync(process.execPath, ['tools/bootstrap/bundle-standalone.js', entry, folder]);
  const listed = readdirSync(join(folder, 'third-party/node_modules'));
  expect(listed).toEqual(expect.arrayContaining(['amqplib', 'standardwebhooks']));
  expect(listed.filter((name) => ['re2js', 'json-p3', 'yaml'].includes(name))).toEqual([]);
  expect(readFileSync(join(folder, 'main.mjs'), 'utf8').includes('RE2JS')).toBe(false);
  // No node_modules is near that folder, so this shows that nothing needed was left out.
  const help = execFileSync(process.execPath, ['main.mjs', '--help'], { cwd: folder, encoding: 'utf8' });
  expect(help).toContain('AMQP_URL');
});

test('the client imports one package', () => {
  const imports = readFileSync('dist/client.js', 'utf8').matchAll(/^import .*"(?!node:)(.+)";$/gm);
  expect([...imports].map(([, name]) => name)).toEqual(['standardwebhooks']);
});
