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
export const MAX_PROOF_AGE_SEC = 300;

export interface ProofRules {
  what: string;
  typ: string;
  algorithms: readonly string[];
  clockSkewSec: number;
  keyName?: string;
}

export function checkType(jwt: Jwt, typ: string, what: string): void {
  if (!hasType(jwt, typ)) throw new FormatError(`${what} has typ ${quote(jwt.header.typ)}, not "${typ}"`);
}

export function checkAlgorithm({ header }: Jwt, algorithms: readonly string[], what: string): void {
  if (!algorithms.some((name) => signatureAlgorithm(name) === signatureAlgorithm(header.alg)))
    throw new FormatError(`${what} has alg ${quote(header.alg)}, not ${algorithms.join(' or ')}`);
}

/** What all of a wallet's proofs share: a fresh JWT of the right type, signed by the key. */
export function checkPossession(
  jwt: Jwt,
  key: KeyObject,
  { what, typ, algorithms, clockSkewSec, keyName = 'the key in its header' }: ProofRules,
): void {
  const { payload } = jwt;
  checkType(jwt, typ, what);
  checkAlgorithm(jwt, algorithms, what);
  if (!isSignedBy(jwt, key))
    throw new FormatError(`${what} is not signed by ${keyName}${signatureHint(jwt, key)}`);
  const now = epochSeconds(new Date());
  if (
    typeof payload.iat !== 'number' ||
    payload.iat > now + clockSkewSec ||
    payload.iat < now - MAX_PROOF_AGE_SEC
  ) {
    throw new FormatError(
      `${what} has iat ${quote(payload.iat)}, but the time is ${now}${millisecondsHint(payload.iat) || "; check the device's clock"}`,
    );
  }
  if (typeof payload.exp === 'number' && payload.exp <= now) throw new FormatError(`${what} has expired`);
}

export function checkAudience({ payload: { aud } }: Jwt, issuerUrl: string, what: string): void {
  if (![aud].flat().some((audience) => audience === issuerUrl || audience === `${issuerUrl}/`))
    throw new FormatError(`${what} has aud ${quote(aud)}, not the credential_issuer ${quote(issuerUrl)}`);
}
