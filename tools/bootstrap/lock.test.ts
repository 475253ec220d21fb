import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { scratchDirectory } from '@svc-trust/testing';
import { tryLock, withLock } from './lock.js';

test("a dead owner's lock is taken over, even if its pid is in use again", () => {
  const path = join(scratchDirectory(), 'lock');
  writeFileSync(path, JSON.stringify({ pid: process.pid, started: 'at another time' }));
  expect([tryLock(path), tryLock(path)]).toEqual([undefined, process.pid]);
});

test('waiting for a lock ends at Ctrl-C', async () => {
  const path = join(scratchDirectory(), 'lock');
  tryLock(path);
  await expect(withLock(path, AbortSignal.abort(), async () => 'ran')).rejects.toMatchObject({
    name: 'AbortError',
  });
});
