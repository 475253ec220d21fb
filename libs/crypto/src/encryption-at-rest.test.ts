import { randomBytes } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { parseStorageKey, StorageCipher } from './encryption-at-rest';

const [older, newer] = [randomBytes(32), randomBytes(32)];
const value = { name: 'Zoë Sample' };

test('an encrypted value hides its content and differs each time', () => {
  const cipher = new StorageCipher([older]);
  const encrypted = cipher.encrypt(value, 'here');
  expect(Buffer.from(encrypted.split('.')[2], 'base64url').toString()).not.toContain('Sample');
  expect(cipher.encrypt(value, 'here')).not.toBe(encrypted);
  expect(cipher.decrypt(encrypted, 'here')).toEqual(value);
});

test('the first key encrypts, and each can decrypt', () => {
  const rotated = new StorageCipher([newer, older]);
  expect(rotated.decrypt(new StorageCipher([older]).encrypt(value, 'here'), 'here')).toEqual(value);
  expect(new StorageCipher([newer]).decrypt(rotated.encrypt(value, 'here'), 'here')).toEqual(value);
  expect(() => new StorageCipher([older]).decrypt(rotated.encrypt(value, 'here'), 'here')).toThrow(
    /DATA_ENCRYPTION_KEYS lacks/,
  );
});

test('what was stored before there were keys still decrypts', () => {
  expect(new StorageCipher([older]).decrypt(new StorageCipher([]).encrypt(value, 'here'), 'here')).toEqual(
    value,
  );
});

test('a value does not decrypt in another place, or after a change', () => {
  const cipher = new StorageCipher([older]);
  const encrypted = cipher.encrypt(value, 'here');
  expect(() => cipher.decrypt(encrypted, 'there')).toThrow();
  expect(() =>
    cipher.decrypt(
      encrypted.slice(0, 50) + (encrypted[50] === 'A' ? 'B' : 'A') + encrypted.slice(51),
      'here',
    ),
  ).toThrow();
});

test('a value in the stored format v1 decrypts', () => {
  expect(
    new StorageCipher([Buffer.alloc(32, 7)]).decrypt(
      'v1.kFRdjtTe.LIkmUx3qDnYdlPq_Ucf2UlGvXp95iur8AKo_ujTfR8zTg2XAAXqi8vg9mzyYRy_kNVSQj511LX1iDB1w3Lc',
      'here',
    ),
  ).toEqual(value);
});

test('keys are 32 bytes in base64, base64url or hex', () => {
  for (const encoding of ['base64', 'base64url', 'hex'])
    expect(parseStorageKey(older.toString(encoding))).toEqual(older);
  expect(() => parseStorageKey('a password')).toThrow(/32 bytes/);
});
