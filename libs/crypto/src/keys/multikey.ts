import { ECDH, type KeyObject } from 'node:crypto';
import { base58 } from '@scure/base';
import { FormatError, quote } from '@svc-trust/encoding';
import { algorithmOf, exportPublicJwk, importPublicJwk } from './public-key';

const ED25519_PREFIX = Buffer.from([0xed, 0x01]);
const P256_PREFIX = Buffer.from([0x80, 0x24]);
// Base58 decoding is quadratic; keys and signatures are shorter than this.
const MAX_MULTIBASE_LENGTH = 128;

export function encodeMultibase(bytes: Uint8Array): string {
  return `z${base58.encode(bytes)}`;
}

export function decodeMultibase(text: unknown, what: string): Buffer {
  if (
    typeof text !== 'string' ||
    text.length > MAX_MULTIBASE_LENGTH ||
    !/^z[1-9A-HJ-NP-Za-km-z]+$/.test(text)
  ) {
    throw new FormatError(`${what} ${quote(text)} is not base58btc multibase`);
  }
  return Buffer.from(base58.decode(text.slice(1)));
}

export function encodeEd25519Multikey(key: KeyObject): string {
  if (algorithmOf(key) !== 'EdDSA') throw new FormatError('the key is P-256, but an Ed25519 key is needed');
  return encodeMultibase(Buffer.concat([ED25519_PREFIX, Buffer.from(exportPublicJwk(key).x, 'base64url')]));
}

export function decodeMultikey(text: unknown, what: string): KeyObject {
  const bytes = decodeMultibase(text, what);
  const [prefix, point] = [bytes.subarray(0, 2), bytes.subarray(2)];
  if (prefix.equals(ED25519_PREFIX)) {
    return importPublicJwk({ kty: 'OKP', crv: 'Ed25519', x: point.toString('base64url') }, what);
  }
  if (prefix.equals(P256_PREFIX)) return importP256Point(point, what);
  throw new FormatError(`${what} ${quote(text)} is not an Ed25519 or P-256 multikey`);
}

/** Takes a SEC1 point, compressed or not. */
export function importP256Point(point: Buffer, what: string): KeyObject {
  let full: Buffer;
  try {
    full = ECDH.convertKey(point, 'prime256v1', undefined, undefined, 'uncompressed') as Buffer;
  } catch {
    throw new FormatError(`${what} is not a point on P-256`);
  }
  const [x, y] = [full.subarray(1, 33), full.subarray(33)].map((half) => half.toString('base64url'));
  return importPublicJwk({ kty: 'EC', crv: 'P-256', x, y }, what);
}
