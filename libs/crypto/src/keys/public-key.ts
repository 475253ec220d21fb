import { createPublicKey, type JsonWebKey, type KeyObject } from 'node:crypto';
import { FormatError, isObject, type JsonObject, quote } from '@svc-trust/encoding';
import { algorithmsFor, USABLE_KEYS } from '../algorithms';
import { sha256 } from '../secrets';

/** The algorithms of our own keys. */
export type KeyAlgorithm = 'ES256' | 'EdDSA';

export type PublicJwk = { kty: string; crv: string; x: string; y?: string };

export function algorithmOf(key: KeyObject): KeyAlgorithm {
  if (key.asymmetricKeyType === 'ed25519') return 'EdDSA';
  const curve = key.asymmetricKeyDetails?.namedCurve;
  if (curve === 'prime256v1') return 'ES256';
  throw new FormatError(`the key is of type ${curve ?? String(key.asymmetricKeyType)}, not P-256 or Ed25519`);
}

export function exportPublicJwk(key: KeyObject): PublicJwk {
  const { kty, crv, x, y } = key.export({ format: 'jwk' }) as PublicJwk;
  return y === undefined ? { kty, crv, x } : { kty, crv, x, y };
}

/** A key of the kinds that we use ourselves. */
export function importPublicJwk(jwk: unknown, what: string): KeyObject {
  const { kty, crv } = publicJwk(jwk, what);
  if (!(kty === 'EC' && crv === 'P-256') && !(kty === 'OKP' && crv === 'Ed25519')) {
    throw new FormatError(`${what} has kty ${quote(kty)} and crv ${quote(crv)}; use P-256 or Ed25519`);
  }
  return importVerificationJwk(jwk, what);
}

const CURVES: unknown[] = ['P-256', 'P-384', 'P-521', 'Ed25519'];

/** A key of any kind under which we verify. */
export function importVerificationJwk(jwk: unknown, what: string): KeyObject {
  const { kty, crv, x, y, n, e } = publicJwk(jwk, what);
  if (kty !== 'RSA' && !CURVES.includes(crv))
    throw new FormatError(`${what} has kty ${quote(kty)} and crv ${quote(crv)}; use ${USABLE_KEYS}`);
  let key: KeyObject;
  try {
    key = createPublicKey({ key: { kty, crv, x, y, n, e } as JsonWebKey, format: 'jwk' });
  } catch {
    throw new FormatError(`${what} is not ${kty === 'RSA' ? 'an RSA key' : `a point on ${String(crv)}`}`);
  }
  if (algorithmsFor(key).length > 0) return key;
  throw new FormatError(`${what} is too weak or too large; use ${USABLE_KEYS}`);
}

function publicJwk(jwk: unknown, what: string): JsonObject {
  if (!isObject(jwk)) throw new FormatError(`${what} is not a JWK`);
  if ('d' in jwk) throw new FormatError(`${what} holds a private key (member "d")`);
  return jwk;
}

/** KeyObject.equals leaves an error on OpenSSL's queue for keys of different types, which fails a later call. */
export function isSameKey(one: KeyObject, other: KeyObject): boolean {
  const kindOf = (key: KeyObject): unknown => key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType;
  const publicHalf = (key: KeyObject): KeyObject => (key.type === 'public' ? key : createPublicKey(key));
  return kindOf(one) === kindOf(other) && publicHalf(one).equals(publicHalf(other));
}

/** RFC 7638: the hash of the key's required members, in their canonical order. */
export function jwkThumbprint(jwk: object): string {
  return sha256(JSON.stringify(jwk, ['crv', 'e', 'kty', 'n', 'x', 'y']));
}

export const thumbprintOf = (key: KeyObject): string => jwkThumbprint(key.export({ format: 'jwk' }));
