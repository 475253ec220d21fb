import { createPrivateKey, createPublicKey, type JsonWebKey, type KeyObject } from 'node:crypto';
import { FormatError, parseJsonObject, unquote } from '@svc-trust/encoding';
import { algorithmOf, importPublicJwk } from './public-key';

const PEM_BLOCK = /-----BEGIN ([A-Z0-9 ]+)-----([^]*?)-----END \1-----/g;

/** Reads a private key as people paste it: SEC1 or PKCS#8 PEM in any layout, or a JWK. */
export function parsePrivateKey(input: string): KeyObject {
  const text = unquote(input);
  const key = text.startsWith('{') ? privateKeyFromJwk(text) : privateKeyFromPem(text);
  algorithmOf(key);
  return key;
}

/** Reads a public key, or the public half of a private one. */
export function parsePublicKey(input: string): KeyObject {
  const text = unquote(input);
  if (text.startsWith('{')) {
    const { d, ...jwk } = parseJsonObject(text, 'the JWK');
    return importPublicJwk(jwk, 'the JWK');
  }
  const der = pemBlocks(text).get('PUBLIC KEY');
  if (!der) return createPublicKey(parsePrivateKey(text));
  const key = intact(() => createPublicKey({ key: der, format: 'der', type: 'spki' }));
  algorithmOf(key);
  return key;
}

function privateKeyFromJwk(text: string): KeyObject {
  const jwk = parseJsonObject(text, 'the JWK');
  if (!('d' in jwk)) throw new FormatError('the JWK is a public key; give the private key, which has "d"');
  return intact(() => createPrivateKey({ key: jwk as JsonWebKey, format: 'jwk' }));
}

function privateKeyFromPem(text: string): KeyObject {
  if (/BEGIN ENCRYPTED|Proc-Type: 4,ENCRYPTED/.test(text)) {
    throw new FormatError('the key has a password; remove it with `openssl pkey`');
  }
  const blocks = pemBlocks(text);
  const sec1 = blocks.get('EC PRIVATE KEY');
  if (sec1) return intact(() => createPrivateKey({ key: sec1, format: 'der', type: 'sec1' }));
  const pkcs8 = blocks.get('PRIVATE KEY');
  if (pkcs8) return intact(() => createPrivateKey({ key: pkcs8, format: 'der', type: 'pkcs8' }));
  if (blocks.has('PUBLIC KEY')) {
    throw new FormatError('this is a public key; the private key is the file without .pem or .pub');
  }
  const [label] = blocks.keys();
  throw new FormatError(
    `expected a JWK or a whole PEM block "EC PRIVATE KEY" or "PRIVATE KEY"${label ? `, found "${label}"` : ''}`,
  );
}

function pemBlocks(text: string): Map<string, Buffer> {
  const blocks = new Map<string, Buffer>();
  for (const [, label = '', body = ''] of text.matchAll(PEM_BLOCK)) {
    if (blocks.has(label)) throw new FormatError(`there is more than one "${label}" block; give one key`);
    blocks.set(label, Buffer.from(body.replace(/\\[nr]|\s/g, ''), 'base64'));
  }
  return blocks;
}

function intact(read: () => KeyObject): KeyObject {
  try {
    return read();
  } catch {
    throw new FormatError('the key is damaged or cut short');
  }
}

export const toKeyPem = (key: KeyObject): string => key.export({ type: 'pkcs8', format: 'pem' }).toString();
