import { millisecondsHint, showEpoch } from '@svc-trust/crypto';
import { FormatError, quote } from '@svc-trust/encoding';
import { Refusal } from '../errors';

export interface Clock {
  now(): Date;
  /** Leeway for `iat` and `nbf`. `exp` has none. */
  clockSkewSec: number;
}

export interface TimeClaims<Value = unknown> {
  iat?: Value;
  nbf?: Value;
  exp?: Value;
}

export function readTimes({ iat, nbf, exp }: TimeClaims, what: string): TimeClaims<number> {
  const read = (name: string, value: unknown): number | undefined => {
    if (value === undefined || typeof value === 'number') return value;
    throw new FormatError(`${name} of ${what} must be a number of seconds, not ${quote(value)}`);
  };
  return { iat: read('iat', iat), nbf: read('nbf', nbf), exp: read('exp', exp) };
}

/** `names` are those that the format has for the start and the end. */
export function checkValidity(
  claims: TimeClaims,
  what: string,
  clock: Clock,
  names = { nbf: 'nbf', exp: 'exp' },
): void {
  const { iat, nbf, exp } = readTimes(claims, what);
  const now = clock.now().getTime() / 1000;
  if (exp !== undefined && exp <= now)
    throw new Refusal('jwt_expired', `${what} expired at ${showEpoch(exp)} (${names.exp})`);
  if (nbf !== undefined && nbf > now + clock.clockSkewSec) {
    throw new Refusal(
      'jwt_premature',
      `${what} is not valid before ${showEpoch(nbf)} (${names.nbf})${millisecondsHint(nbf)}`,
    );
  }
  if (iat !== undefined && iat > now + clock.clockSkewSec) {
    throw new Refusal(
      'jwt_premature',
      `${what} is dated in the future, at ${showEpoch(iat)} (iat)${millisecondsHint(iat)}`,
    );
  }
}
