import type { KeyObject } from 'node:crypto';
import {
  epochSeconds,
  hasType,
  isSignedBy,
  type Jwt,
  millisecondsHint,
  signatureAlgorithm,
  signatureHint,
} from '@svc-trust/crypto';
import { FormatError, quote } from '@svc-trust/encoding';

// The nonce is what makes a proof fresh; the time only bounds how wrong a wallet's clock may be.
const MAX_AGE_SEC = 300;

export interface ProofRules {
  what: string;
  typ: string;
  algorithms: readonly string[];
  clockSkewSec: number;
}

/** What DPoP proofs and key proofs share: a fresh JWT of the right type, signed by the key that it shows. */
export function checkPossession(
  jwt: Jwt,
  key: KeyObject,
  { what, typ, algorithms, clockSkewSec }: ProofRules,
): void {
  const { header, payload } = jwt;
  if (!hasType(jwt, typ)) throw new FormatError(`${what} has typ ${quote(header.typ)}, not "${typ}"`);
  if (!algorithms.some((name) => signatureAlgorithm(name) === signatureAlgorithm(header.alg))) {
    throw new FormatError(`${what} has alg ${quote(header.alg)}, not ${algorithms.join(' or ')}`);
  }
  if (!isSignedBy(jwt, key))
    throw new FormatError(`${what} is not signed by the key in its header${signatureHint(jwt, key)}`);
  const now = epochSeconds(new Date());
  if (
    typeof payload.iat !== 'number' ||
    payload.iat > now + clockSkewSec ||
    payload.iat < now - MAX_AGE_SEC
  ) {
    throw new FormatError(
      `${what} has iat ${quote(payload.iat)}, but the time is ${now}${millisecondsHint(payload.iat) || "; check the device's clock"}`,
    );
  }
  if (typeof payload.exp === 'number' && payload.exp <= now) throw new FormatError(`${what} has expired`);
}
