import { createPublicKey, type KeyObject } from 'node:crypto';
import { FormatError, isObject, quote } from '@svc-trust/encoding';
import { sha256 } from '../secrets';

export type SignatureAlgorithm = 'ES256' | 'EdDSA';

export type PublicJwk = { kty: string; crv: string; x: string; y?: string };

export function algorithmOf(key: KeyObject): SignatureAlgorithm {
  if (key.asymmetricKeyType === 'ed25519') return 'EdDSA';
  const curve = key.asymmetricKeyDetails?.namedCurve;
  if (curve === 'prime256v1') return 'ES256';
  throw new FormatError(`the key is of type ${curve ?? String(key.asymmetricKeyType)}, not P-256 or Ed25519`);
}

export function exportPublicJwk(key: KeyObject): PublicJwk {
  const { kty, crv, x, y } = key.export({ format: 'jwk' }) as PublicJwk;
  return y === undefined ? { kty, crv, x } : { kty, crv, x, y };
}

export function importPublicJwk(jwk: unknown, what: string): KeyObject {
  if (!isObject(jwk)) throw new FormatError(`${what} is not a JWK`);
  if ('d' in jwk) throw new FormatError(`${what} holds a private key (member "d")`);
  const { kty, crv, x, y } = jwk;
  if (!(kty === 'EC' && crv === 'P-256') && !(kty === 'OKP' && crv === 'Ed25519')) {
    throw new FormatError(`${what} has kty ${quote(kty)} and crv ${quote(crv)}; use P-256 or Ed25519`);
  }
  try {
    return createPublicKey({ key: { kty, crv, x, y } as PublicJwk, format: 'jwk' });
  } catch {
    throw new FormatError(`${what} is not a point on ${crv}`);
  }
}

/** KeyObject.equals leaves an error on OpenSSL's queue for keys of different types, which fails a later call. */
export function isSameKey(one: KeyObject, other: KeyObject): boolean {
  const [a, b] = [exportPublicJwk(one), exportPublicJwk(other)];
  return a.crv === b.crv && a.x === b.x && a.y === b.y;
}

/** RFC 7638: the hash of the key's required members, in their canonical order. */
export function thumbprintOf(key: KeyObject): string {
  return sha256(JSON.stringify(exportPublicJwk(key), ['crv', 'kty', 'x', 'y']));
}
