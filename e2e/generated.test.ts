import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { NODE_FLAGS } from '@svc-trust/runtime';
import { runProgram } from '@svc-trust/testing';

test("the settings reference, the chart's schema, the OpenAPI documents and the client are not stale", () => {
  expect(runProgram(process.execPath, ['dist/generate.js', '--check'])).toMatchObject({
    status: 0,
    stderr: '',
  });
}, 180_000);

test('the images start Node with the flags that the tests and the benchmark use', () => {
  const [, entrypoint] = /^ENTRYPOINT (.*)$/m.exec(readFileSync('docker/Dockerfile', 'utf8'));
  expect(JSON.parse(entrypoint)).toEqual(['node', ...NODE_FLAGS, '/app/main.mjs']);
});
