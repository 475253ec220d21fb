import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { permutation } from './permutation';

const order = (size, key, count = size) => [...Array(count).keys()].map(permutation(size, key));

test('the permutation is a bijection for any list size and key', () => {
  const edges = [1, 2, 3, 4, 5, 16, 17, 255, 256, 257, 1025, 4097].map((size) => [size, 'key']);
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 600 }), fc.string(), (size, key) => {
      expect(order(size, key).sort((a, b) => a - b)).toEqual([...Array(size).keys()]);
    }),
    { seed: 5, numRuns: 40, examples: edges },
  );
});

test('the last counters of the largest list stay inside it', () => {
  const indexes = Array.from({ length: 2000 }, (_, step) => 199_999 - step).map(permutation(200_000, 'key'));
  expect(new Set(indexes.filter((index) => index >= 0 && index < 200_000)).size).toBe(2000);
});

// Stored lists depend on it: another mapping would hand out indexes that are in use.
test('the mapping never changes, and depends on the key', () => {
  expect(order(100_000, 'key', 5)).toEqual([78674, 30434, 25620, 35366, 63326]);
  expect(order(100_000, 'other', 5)).not.toEqual(order(100_000, 'key', 5));
});
