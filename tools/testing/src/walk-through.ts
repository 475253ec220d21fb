import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect } from '@jest/globals';
import { scratchDirectory } from './test-run';

const blocksOf = (page, language) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'))].map(([, block]) => block);

/** A folder that is the checkout as far as the docs' commands can tell, so that the files that they write stay out of it. */
export function standInCheckout() {
  const cwd = scratchDirectory();
  for (const name of ['charts', 'dist', 'docs']) symlinkSync(resolve(name), join(cwd, name));
  mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true });
  symlinkSync(resolve('.'), join(cwd, 'node_modules/svc-trust'));
  const npx = `#!/bin/sh\nprogram=$1; shift; exec node "${resolve('dist')}/$program.js" "$@"\n`;
  writeFileSync(join(cwd, 'node_modules/.bin/npx'), npx, { mode: 0o755 });
  return cwd;
}

/**
 * Runs a page's `sh` blocks as they are written, after saving each `js` block that starts with its file's name.
 * Each line `# → text` must be in what they print, in that order.
 */
export async function walkThrough(path, { cwd, env, timeout = 150_000 }) {
  const page = readFileSync(path, 'utf8');
  for (const block of blocksOf(page, 'js')) {
    const [, name] = /^\/\/ (\S+\.mjs)\n/.exec(block) ?? [];
    if (name) writeFileSync(join(cwd, name), block);
  }
  const commands = blocksOf(page, 'sh').join('');
  const prelude = `exec 2>&1; trap 'kill $(jobs -p) 2>/dev/null' EXIT\n`;
  const PATH = join(cwd, 'node_modules/.bin') + delimiter + process.env.PATH;
  let { stdout } = await promisify(execFile)('bash', ['-c', `${prelude}${commands}true`], {
    cwd,
    env: { ...process.env, PATH, ...env },
    timeout,
  });

  const expected = [...commands.matchAll(/^# → (.*)$/gm)].flatMap(([, line]) => line.split('…'));
  expect(expected.length).toBeGreaterThan(1);
  for (const text of expected) {
    expect(stdout).toContain(text);
    stdout = stdout.slice(stdout.indexOf(text) + text.length);
  }
}
