import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from '@jest/globals';

/** Tests on the public test data in VECTORS_DIR. Without it they are reported as skipped. */
export function describeVectors(folder, define) {
  const root = process.env.VECTORS_DIR;
  describe(`public vectors: ${folder}`, () => {
    if (!root) {
      test.skip('need VECTORS_DIR', () => undefined);
      return;
    }
    const path = (file) => join(root, folder, file);
    const text = (file) => readFileSync(path(file), 'utf8');
    define({ path, text, json: (file) => JSON.parse(text(file)) });
  });
}
