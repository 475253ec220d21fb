import { epochSeconds } from '@svc-trust/crypto';
import type { Offer } from '../offers/store';

const DAY_SEC = 86_400;
const UNITS_SEC = [DAY_SEC, 3600, 60];

const floor = (seconds: number, unit: number): number => Math.floor(seconds / unit) * unit;

/** An exact time would let verifiers recognise the holder, or the members of one batch (RFC 9901, section 10.1). */
export function validityOf(
  { validFrom, validUntil }: Pick<Offer, 'validFrom' | 'validUntil'>,
  count: number,
  at: Date,
): { iat: number; nbf: number | undefined; exp: number | undefined } {
  const now = epochSeconds(at);
  const [nbf, exp] = [validFrom, validUntil].map((time) => time && epochSeconds(time));
  const lifetime = (times: { nbf?: number; exp?: number }): number =>
    (times.exp ?? Infinity) - Math.max(times.nbf ?? now, now);
  // Inwards, so that it is valid at no future time that the offer did not allow.
  const rounded = (count === 1 ? [] : UNITS_SEC).map((unit) => ({
    nbf: nbf && (nbf <= now ? floor(nbf, unit) : floor(nbf + unit - 1, unit)),
    exp: exp && floor(exp, unit),
  }));
  // A short-lived credential gets a finer unit, and keeps at least half of its time.
  const times = rounded.find((candidate) => 2 * lifetime(candidate) >= lifetime({ nbf, exp })) ?? {
    nbf,
    exp,
  };
  return { iat: floor(now, DAY_SEC), ...times };
}
