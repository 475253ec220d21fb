import { expect, test } from '@jest/globals';
import { eventually, times } from '@svc-trust/testing';
import { FreshCache } from './fresh-cache';

function cacheWithLoads(minIntervalMs = 0) {
  const loads = [];
  const load = () => new Promise((resolve, reject) => loads.push({ resolve, reject, at: performance.now() }));
  const started = (count) => eventually(() => expect(loads).toHaveLength(count));
  return { cache: new FreshCache({ load, minIntervalMs, maxBytes: 1e6, bytesOf: () => 1 }), loads, started };
}

test('a caller does not join a load that began before it asked; those who wait share the next one', async () => {
  const { cache, loads, started } = cacheWithLoads();
  const early = cache.get('key', performance.now());
  await started(1);
  const late = times(20, () => cache.get('key', performance.now()));
  loads[0].resolve('before the revocation');
  await started(2);
  loads[1].resolve('after the revocation');
  expect(await early).toBe('before the revocation');
  expect(new Set(await late)).toEqual(new Set(['after the revocation']));
  expect(loads).toHaveLength(2);
});

test('a slow old answer does not replace a newer one', async () => {
  const { cache, loads, started } = cacheWithLoads();
  const slow = cache.get('key', performance.now());
  await started(1);
  const quick = cache.get('key', performance.now());
  await started(2);
  loads[1].resolve('new');
  await quick;
  loads[0].resolve('old');
  await slow;
  expect(await cache.get('key', -Infinity)).toBe('new');
});

test('a failure is not kept, and loads keep their distance', async () => {
  const { cache, loads, started } = cacheWithLoads(300);
  // Not the first load's own time, which a busy machine notes late.
  const before = performance.now();
  const failing = cache.get('key', 0);
  await started(1);
  loads[0].reject(new Error('down'));
  await expect(failing).rejects.toThrow('down');
  const next = cache.get('key', 0);
  await started(2);
  loads[1].resolve('up');
  expect(await next).toBe('up');
  expect(loads[1].at - before).toBeGreaterThan(290);
});
