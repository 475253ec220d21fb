import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The stores and the scratch directory that `npm test` has set up. */
export function testRun() {
  if (!process.env.SVC_TEST_RUN)
    throw new Error('Run tests with `npm test -- <pattern>`, which starts their stores.');
  return JSON.parse(process.env.SVC_TEST_RUN);
}

export function scratchDirectory(prefix = 'scratch-') {
  return mkdtempSync(join(testRun().directory, prefix));
}

export function scratchFile(content, name = 'file') {
  const path = join(scratchDirectory(), name);
  writeFileSync(
    path,
    typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
  );
  return path;
}

/** A text as editors and shells save it. Each must read as the clean one does. */
export const SAVED_FORMS = {
  'with Windows line ends': (text) => Buffer.from(text.replaceAll('\n', '\r\n')),
  'with a BOM': (text) => Buffer.from(`\uFEFF${text}`),
  'as UTF-16 from PowerShell': (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'with blank lines': (text) => Buffer.from(`\n${text.replaceAll('\n', '\n\n')}\n`),
  'with stray spaces': (text) => Buffer.from(`  ${text.replaceAll('\n', ' \t\n  ')}`),
};
