import { expect, test } from '@jest/globals';
import { encodeBase64urlJson, parseJson } from '@svc-trust/encoding';
import { jwtVerify, SignJWT } from 'jose';
import { createKeySigner, generatePrivateKey, isSignedBy, parseJwt, signJwt } from './index';

test.each(['ES256', 'EdDSA'])('jose and we verify each other with %s', async (alg) => {
  const key = generatePrivateKey(alg);
  const signer = createKeySigner(key);
  expect((await jwtVerify(await signJwt({}, { name: 'Zoë' }, signer), signer.publicKey)).payload).toEqual({
    name: 'Zoë',
  });
  const theirs = parseJwt(await new SignJWT({ a: 1 }).setProtectedHeader({ alg }).sign(key), 'it');
  expect(isSignedBy(theirs, signer.publicKey)).toBe(true);
  expect(isSignedBy(theirs, createKeySigner(generatePrivateKey(alg)).publicKey)).toBe(false);
});

test.each(['none', 'HS256', 'EdDSA', undefined])(
  'a good P-256 signature does not count under alg %s',
  async (alg) => {
    const signer = createKeySigner(generatePrivateKey('ES256'));
    expect(isSignedBy(parseJwt(await signJwt({ alg }, {}, signer), 'it'), signer.publicKey)).toBe(false);
  },
);

const part = encodeBase64urlJson;
test.each([
  ['a.b', /three parts/],
  [`${part({})}.${part([])}.`, /JSON objects/],
  [`${part({})}.${part({})}.a b`, /not base64url/],
  [`${part({ crit: ['b64'] })}.${part({})}.`, /crit/],
  [`${part({})}._w.`, /UTF-8/],
  [
    `${Buffer.from('\uFEFF{"alg":"ES256"}', 'utf16le').toString('base64url')}.${part({})}.`,
    /not valid UTF-8/,
  ],
])('%s is refused as a JWT', (token, cause) => {
  expect(() => parseJwt(token, 'it')).toThrow(cause);
});

test.each([
  ['{\n  "a": 1\n  "b": 2\n}', 'at line 3, column 3'],
  ['{\r\n  "a": oops\r\n}', 'at line 2, column 8'],
  ['[1,\n2,]', 'at line 2, column 3'],
  ['{"a": [', 'at line 1, column 8'],
  ['```json\n{}\n```', 'Markdown fence'],
  [' \n', 'it is empty'],
])('broken JSON %j is reported with its place or cause', (text, cause) => {
  expect(() => parseJson(text, 'it')).toThrow(cause);
});

test('JSON may hold as many arrays and objects as fit in 1 MiB, and no more', () => {
  const json = (count) => `[${'{},'.repeat(count - 2)}[]]`;
  expect(parseJson(json(2 ** 19), 'it')).toHaveLength(2 ** 19 - 1);
  expect(() => parseJson(json(2 ** 19 + 1), 'it')).toThrow('limit of 524288 JSON arrays and objects');
});

test('JSON may nest 32 levels and no more, and its errors do not repeat it', () => {
  const nested = (levels) => '['.repeat(levels) + ']'.repeat(levels);
  expect(() => parseJson('['.repeat(1_000_000), 'it')).toThrow('nesting limit');
  expect(parseJson(nested(32), 'it')).toBeDefined();
  expect(() => parseJson(nested(33), 'it')).toThrow(/nesting limit of 32/);
  expect(() => parseJson(nested(400_000), 'it')).toThrow(/nesting limit of 32/);
  expect(() => parseJson('{"a": 1e999}', 'it')).toThrow(/out of range/);
  expect(() => parseJson('secret-text', 'it')).toThrow(/^it is not valid JSON \(at line 1, column 1\)$/);
});
