import { randomBytes } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { parseSealingKey, Sealer } from './sealing';

const [older, newer] = [randomBytes(32), randomBytes(32)];
const value = { name: 'Zoë Sample' };

test('a sealed value hides its content and differs each time', () => {
  const sealer = new Sealer([older]);
  const sealed = sealer.seal(value, 'here');
  expect(Buffer.from(sealed.split('.')[2], 'base64url').toString()).not.toContain('Sample');
  expect(sealer.seal(value, 'here')).not.toBe(sealed);
  expect(sealer.open(sealed, 'here')).toEqual(value);
});

test('the first key seals and all open', () => {
  const rotated = new Sealer([newer, older]);
  expect(rotated.open(new Sealer([older]).seal(value, 'here'), 'here')).toEqual(value);
  expect(new Sealer([newer]).open(rotated.seal(value, 'here'), 'here')).toEqual(value);
  expect(() => new Sealer([older]).open(rotated.seal(value, 'here'), 'here')).toThrow(
    /DATA_ENCRYPTION_KEYS lacks/,
  );
});

test('what was stored before there were keys still opens', () => {
  expect(new Sealer([older]).open(new Sealer([]).seal(value, 'here'), 'here')).toEqual(value);
});

test('a value does not open in another place, or after a change', () => {
  const sealer = new Sealer([older]);
  const sealed = sealer.seal(value, 'here');
  expect(() => sealer.open(sealed, 'there')).toThrow();
  expect(() =>
    sealer.open(sealed.slice(0, 50) + (sealed[50] === 'A' ? 'B' : 'A') + sealed.slice(51), 'here'),
  ).toThrow();
});

test('a value in the stored format v1 opens', () => {
  expect(
    new Sealer([Buffer.alloc(32, 7)]).open(
      'v1.kFRdjtTe.LIkmUx3qDnYdlPq_Ucf2UlGvXp95iur8AKo_ujTfR8zTg2XAAXqi8vg9mzyYRy_kNVSQj511LX1iDB1w3Lc',
      'here',
    ),
  ).toEqual(value);
});

test('keys are 32 bytes in base64, base64url or hex', () => {
  for (const encoding of ['base64', 'base64url', 'hex'])
    expect(parseSealingKey(older.toString(encoding))).toEqual(older);
  expect(() => parseSealingKey('a password')).toThrow(/32 bytes/);
});
