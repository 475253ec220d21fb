import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { CborTag, decodeCbor, encodeCbor, MAX_CBOR_ITEMS, MAX_CBOR_NESTING } from './cbor';
import { cborToJson } from './cbor-fields';

const read = (hex) => decodeCbor(Buffer.from(hex, 'hex'), 'it');

test('what is written is read again', () => {
  const values = fc
    .jsonValue({ maxDepth: 5, stringUnit: 'grapheme' })
    .map((value) => JSON.parse(JSON.stringify(value)));
  fc.assert(
    fc.property(
      values,
      (value) => void expect(cborToJson(decodeCbor(encodeCbor(value), 'it'))).toEqual(value),
    ),
    { seed: 1 },
  );
});

test('lengths need not be the shortest or definite, and a tag is written back as it came', () => {
  expect(read('b9000101f5')).toEqual(new Map([[1, true]]));
  expect(read('9f0102ff')).toEqual([1, 2]);
  expect(encodeCbor(read('d9001859000101')).toString('hex')).toBe('d9001859000101');
});

test.each(
  [
    ['a201010102', 'map key "1" twice'],
    ['a2410101410102', 'twice'],
    ['0101', '1 bytes after its end'],
    ['8201', 'cut short'],
    ['9b000000ffffffffff', 'cut short'],
    ['5affffffff', 'not valid CBOR'],
    ['61ff', 'not valid CBOR'],
    ['ff', 'stray break'],
    ['bf01ff', 'has no value'],
    [`${'81'.repeat(MAX_CBOR_NESTING + 1)}01`, 'nesting limit'],
    [`${'c0'.repeat(MAX_CBOR_NESTING + 1)}01`, 'nesting limit'],
    [`9f${'00'.repeat(MAX_CBOR_ITEMS)}ff`, 'CBOR items'],
  ].map(([hex, cause]) => ({ hex, cause })),
)('is refused: $cause', ({ hex, cause }) => {
  expect(() => read(hex)).toThrow(cause);
});

test('as JSON, no value is lost or becomes a prototype', () => {
  const map = new Map([
    ['__proto__', Buffer.of(255)],
    [1, new CborTag(1004, '2000-01-01')],
    ['big', 2n ** 60n],
  ]);
  expect(JSON.stringify(cborToJson(map))).toBe(
    '{"1":"2000-01-01","__proto__":"_w","big":"1152921504606846976"}',
  );
  expect(() => cborToJson(map.set('1', 0))).toThrow('two keys');
});
