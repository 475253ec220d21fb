import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { validityOf } from './validity';

const NOW = new Date('2030-03-10T14:25:36Z');

function show(from, until, count = 2) {
  const { nbf, exp } = validityOf(
    { validFrom: from && new Date(from), validUntil: until && new Date(until) },
    count,
    NOW,
  );
  return [nbf, exp].map((seconds) => seconds && new Date(seconds * 1000).toISOString().replace('.000', ''));
}

test.each([
  ['2030-03-10T14:25:30Z', '2031-03-10T14:25:30Z', '2030-03-10T00:00:00Z', '2031-03-10T00:00:00Z'],
  ['2030-04-01T09:30:00Z', undefined, '2030-04-02T00:00:00Z', undefined],
  [undefined, '2030-03-10T20:45:12Z', undefined, '2030-03-10T20:00:00Z'],
  [undefined, '2030-03-10T14:35:12Z', undefined, '2030-03-10T14:35:00Z'],
  [undefined, '2030-03-10T14:25:50Z', undefined, '2030-03-10T14:25:50Z'],
])('a batch from %s until %s is valid from %s until %s', (from, until, ...rounded) => {
  expect(show(from, until)).toEqual(rounded);
  expect(show(from, until, 1)).toEqual([from, until]);
});

test('rounding allows no future time that the offer did not, and keeps half of the time', () => {
  const now = NOW.getTime() / 1000;
  const span = fc.oneof(fc.integer({ min: 1, max: 7200 }), fc.integer({ min: 1, max: 4e7 }));
  fc.assert(
    fc.property(span, fc.boolean(), span, (distance, isPast, length) => {
      const from = isPast ? now - distance : now + distance;
      const [start, until] = [Math.max(from, now), Math.max(from, now) + length];
      const { nbf, exp } = validityOf(
        { validFrom: new Date(from * 1000), validUntil: new Date(until * 1000) },
        5,
        NOW,
      );
      return Math.max(nbf, now) >= start && exp <= until && 2 * (exp - Math.max(nbf, now)) >= length;
    }),
    { seed: 1, numRuns: 2000 },
  );
});
