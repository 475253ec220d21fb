import { ECDH, type KeyObject } from 'node:crypto';
import { base58 } from '@scure/base';
import { FormatError, quote } from '@svc-trust/encoding';
import { algorithmOf, exportPublicJwk, importPublicJwk, importVerificationJwk } from './public-key';

const ED25519_PREFIX = Buffer.from([0xed, 0x01]);
const P256 = { crv: 'P-256', name: 'prime256v1' };
const CURVES_BY_PREFIX: Partial<Record<string, typeof P256>> = {
  '8024': P256,
  '8124': { crv: 'P-384', name: 'secp384r1' },
  '8224': { crv: 'P-521', name: 'secp521r1' },
};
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
  const curve = CURVES_BY_PREFIX[prefix.toString('hex')];
  if (curve) return importPoint(point, what, curve);
  throw new FormatError(`${what} ${quote(text)} is not an Ed25519, P-256, P-384 or P-521 multikey`);
}

/** Takes a SEC1 point, compressed or not. */
export function importPoint(point: Buffer, what: string, { crv, name } = P256): KeyObject {
  let both: Buffer;
  try {
    both = (ECDH.convertKey(point, name, undefined, undefined, 'uncompressed') as Buffer).subarray(1);
  } catch {
    throw new FormatError(`${what} is not a point on ${crv}`);
  }
  const half = both.length / 2;
  const [x, y] = [both.toString('base64url', 0, half), both.toString('base64url', half)];
  return importVerificationJwk({ kty: 'EC', crv, x, y }, what);
}
