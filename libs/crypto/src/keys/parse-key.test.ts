import { createPublicKey, generateKeyPairSync } from 'node:crypto';
import { describe, expect, test } from '@jest/globals';
import { decodeText } from '@svc-trust/encoding';
import { SAVED_FORMS } from '@svc-trust/testing';
import {
  decodeMultikey,
  encodeEd25519Multikey,
  exportPublicJwk,
  generatePrivateKey,
  parsePrivateKey,
  parsePublicKey,
} from '../index';

const key = generatePrivateKey('ES256');
const sec1 = key.export({ type: 'sec1', format: 'pem' });
const spki = createPublicKey(key).export({ type: 'spki', format: 'pem' });
const jwk = key.export({ format: 'jwk' });

describe('a private key is read', () => {
  test.each([
    ['as SEC1', sec1],
    ['as PKCS#8', key.export({ type: 'pkcs8', format: 'pem' })],
    [
      'after EC PARAMETERS',
      `-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n${sec1}`,
    ],
    ['indented', sec1.replace(/^/gm, '    ')],
    ['quoted', `"${sec1}"`],
    ['with literal \\n', `'${sec1.replaceAll('\n', '\\n')}'`],
    ['on one line', sec1.replaceAll('\n', ' ')],
    ['as a JWK', JSON.stringify(jwk, undefined, 2)],
    ...Object.entries(SAVED_FORMS).map(([name, save]) => [name, decodeText(save(sec1), 'the file')]),
  ])('%s', (_, text) => {
    expect(parsePrivateKey(text).export({ format: 'jwk' })).toEqual(jwk);
  });
});

test.each([
  ['a public key', spki, /this is a public key/],
  ['a public JWK', JSON.stringify(exportPublicJwk(key)), /public key/],
  [
    'a key with a password',
    key.export({ type: 'pkcs8', format: 'pem', cipher: 'aes-128-cbc', passphrase: 'x' }),
    /password/,
  ],
  [
    'another curve',
    generateKeyPairSync('ec', { namedCurve: 'P-384' }).privateKey.export({ type: 'sec1', format: 'pem' }),
    /secp384r1/,
  ],
  ['a lost line', sec1.split('\n').toSpliced(2, 1).join('\n'), /damaged/],
  ['two keys', sec1 + sec1, /more than one/],
  ['a path', '/etc/keys/key.pem', /expected a JWK or a whole PEM/],
])('%s is refused as a private key, by its cause', (_, text, cause) => {
  expect(() => parsePrivateKey(text)).toThrow(cause);
});

test('a public key is read from SPKI, a JWK or the private key', () => {
  for (const text of [spki, sec1, JSON.stringify(jwk)])
    expect(exportPublicJwk(parsePublicKey(text))).toEqual(exportPublicJwk(key));
});

test('multikeys hold Ed25519 and compressed P-256 keys', () => {
  const ed25519 = generatePrivateKey('EdDSA');
  expect(encodeEd25519Multikey(ed25519)).toMatch(/^z6Mk/);
  expect(exportPublicJwk(decodeMultikey(encodeEd25519Multikey(ed25519), 'it'))).toEqual(
    exportPublicJwk(ed25519),
  );
  expect(exportPublicJwk(decodeMultikey('zDnaerDaTF5BXEavCrfRZEk316dpbLsfPDZ3WJ5hRTPFU2169', 'it')).crv).toBe(
    'P-256',
  );
  expect(() => decodeMultikey(`z${'1'.repeat(100_000)}`, 'it')).toThrow(/not base58btc/);
});
