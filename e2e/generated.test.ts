import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { MALLOC_SETTINGS, NODE_FLAGS } from '@svc-trust/service';
import { runProgram } from '@svc-trust/testing';

test("the reference pages, the chart's schema, the OpenAPI documents and the client are not stale", () => {
  expect(runProgram(process.execPath, ['dist/generate.js', '--check'])).toMatchObject({
    status: 0,
    stderr: '',
  });
});

test('the images start Node with the flags that the tests and the benchmark use', () => {
  const dockerfile = readFileSync('docker/Dockerfile', 'utf8');
  for (const setting of Object.entries(MALLOC_SETTINGS)) expect(dockerfile).toContain(setting.join('='));
  const [, entrypoint] = /^ENTRYPOINT (.*)$/m.exec(dockerfile);
  expect(JSON.parse(entrypoint)).toEqual(['node', ...NODE_FLAGS, '/app/main.mjs']);
});
