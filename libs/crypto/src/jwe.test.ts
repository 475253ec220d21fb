import { describe, expect, test } from '@jest/globals';
import { encodeBase64urlJson } from '@svc-trust/encoding';
import { compactDecrypt, CompactEncrypt } from 'jose';
import { decryptJson, generateDecryptionKey, readJweHeader } from './jwe';

const key = generateDecryptionKey();
const { kty, crv, x, y } = key;

const encrypt = (header, parameters = {}, content = '{"a":"ä"}') =>
  new CompactEncrypt(Buffer.from(content))
    .setProtectedHeader({ alg: 'ECDH-ES', enc: 'A128GCM', ...header })
    .setKeyManagementParameters(parameters)
    .encrypt({ kty, crv, x, y });

test.each([
  [{}, {}],
  [{ enc: 'A256GCM' }, {}],
  [{ zip: 'DEF' }, { apu: Buffer.from('wallet') }],
  [{ enc: 'A256GCM' }, { apu: Buffer.alloc(300, 1), apv: Buffer.from('nonce') }],
])("reads jose's JWE with %j", async (header, parameters) => {
  expect(decryptJson(await encrypt(header, parameters), key)).toEqual({ a: 'ä' });
});

describe('refuses, as jose does,', () => {
  const part = (index, change) => (jwe) =>
    jwe
      .split('.')
      .with(index, change(jwe.split('.')[index], jwe))
      .join('.');
  const header = (change) =>
    part(0, (_, jwe) => encodeBase64urlJson({ ...readJweHeader(jwe), ...change(readJweHeader(jwe)) }));
  const flip = (text) => (text[0] === 'A' ? 'B' : 'A') + text.slice(1);

  test.each([
    ['a changed header', header(() => ({ kid: 'a' })), 'it is for the key "a"'],
    ['a changed ciphertext', part(3, flip), 'changed on its way'],
    ['a short tag', part(4, (tag) => tag.slice(0, 16)), 'its tag 16'],
    ['a long IV', part(2, (iv) => `${iv}AAAA`), 'its IV needs 12'],
    ['an encrypted key', part(1, () => 'AAAA'), 'no encrypted key'],
    [
      'a point off the curve',
      header(({ epk }) => ({ epk: { ...epk, y: flip(epk.y) } })),
      'not valid for specified curve',
    ],
    ['another curve', header(({ epk }) => ({ epk: { ...epk, crv: 'P-384' } })), 'not a P-256 key'],
    ['another algorithm', header(() => ({ alg: 'dir' })), 'its alg is "dir"'],
    ['a critical extension', header(() => ({ crit: ['a'], a: 1 })), 'crit'],
    ['a sixth part', (jwe) => `${jwe}.`, 'five parts'],
  ])('%s', async (_name, damage, cause) => {
    const jwe = damage(await encrypt());
    await expect(compactDecrypt(jwe, key)).rejects.toThrow();
    expect(() => decryptJson(jwe, key)).toThrow(cause);
  });
});

test('stops inflating at 1 MiB', async () => {
  const jwe = await encrypt({ zip: 'DEF' }, {}, `{"a":"${'a'.repeat(1 << 20)}"}`);
  expect(() => decryptJson(jwe, key)).toThrow('1 MiB');
});
