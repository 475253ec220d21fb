import type { KeyObject } from 'node:crypto';
import { cborBytes, type CborMap, cborMap, cborToJson, FormatError, quote } from '@svc-trust/encoding';
import { importVerificationJwk, type PublicJwk } from '../keys/public-key';

// RFC 9053, section 7.
const LABELS = { kty: 1, crv: -1, x: -2, y: -3 };
const [OKP, EC2] = [1, 2];
const CURVES = new Map<unknown, string>([
  [1, 'P-256'],
  [2, 'P-384'],
  [3, 'P-521'],
  [6, 'Ed25519'],
]);

export function importCoseKey(value: unknown, what: string): KeyObject {
  const key = cborMap(value, what);
  const [kty, crv] = [key.get(LABELS.kty), CURVES.get(key.get(LABELS.crv))];
  if (!crv || (kty !== OKP && kty !== EC2)) {
    const given = quote(cborToJson(key.get(LABELS.crv)));
    throw new FormatError(`${what} is on the COSE curve ${given}, not ${[...CURVES.values()].join(', ')}`);
  }
  const half = (name: 'x' | 'y'): string =>
    cborBytes(key.get(LABELS[name]), `${name} of ${what}`).toString('base64url');
  const jwk =
    kty === OKP ? { kty: 'OKP', crv, x: half('x') } : { kty: 'EC', crv, x: half('x'), y: half('y') };
  return importVerificationJwk(jwk, what);
}

export function toCoseKey({ crv, x, y }: PublicJwk): CborMap {
  const key: CborMap = new Map<number, unknown>([
    [LABELS.kty, y === undefined ? OKP : EC2],
    [LABELS.crv, [...CURVES].find(([, name]) => name === crv)?.[0]],
    [LABELS.x, Buffer.from(x, 'base64url')],
  ]);
  return y === undefined ? key : key.set(LABELS.y, Buffer.from(y, 'base64url'));
}
