import { expect, test } from '@jest/globals';
import * as z from 'zod';
import { fields } from './schemas';
import { validate } from './validate';

test('a long array is checked only up to its first faults, and a sound one comes through whole', () => {
  let checked = 0;
  const schema = fields({
    items: z.array(z.unknown().refine((item) => ++checked && item === 1, 'is wrong')),
  });
  const sound = Array(2500).fill(1);
  expect(validate(schema, { items: sound }, 'it')).toEqual({ items: sound });
  checked = 0;
  expect(() => validate(schema, { items: [...sound, ...Array(100_000).fill(2)] }, 'it')).toThrow(
    /^items\[2500\]: is wrong/,
  );
  expect(checked).toBeLessThan(10_000);
});

test('a long array whose rule only a part of it breaks loses no item', () => {
  const schema = fields({ items: z.array(z.number()).refine((items) => items.includes(0), 'needs a 0') });
  const items = Array.from({ length: 2500 }, (_, index) => index);
  expect(validate(schema, { items }, 'it').items).toHaveLength(2500);
});
