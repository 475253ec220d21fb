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
