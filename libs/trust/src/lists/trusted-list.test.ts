import { expect, test } from '@jest/globals';
import { TrustedList } from './trusted-list';

test('a faulty list that takes long to check is left alone for fifty times as long', async () => {
  // While the clock runs, each look at it takes a second.
  const clock = { time: 0, step: 1000 };
  const list = new TrustedList(
    { name: 'broken', format: 'pem', signers: [] },
    {
      download: async () => Buffer.from('no list'),
      archive: { newest: async () => undefined },
      now: () => new Date((clock.time += clock.step)),
      refreshMs: 300_000,
    },
  );
  await list.refresh();
  expect(list.fault).toContain('PEM');
  clock.step = 0;
  clock.time += 49_000;
  expect(list.isDue).toBe(false);
  clock.time += 1000;
  expect(list.isDue).toBe(true);
});
