import { type Certificate, epochSeconds } from '@svc-trust/crypto';
import { endOfChain } from '@svc-trust/identities';
import type { Offer } from '../offers/store';

const DAY_SEC = 86_400;
const UNITS_SEC = [DAY_SEC, 3600, 60];

const floor = (seconds: number, unit: number): number => Math.floor(seconds / unit) * unit;

export interface Terms extends Pick<Offer, 'validFrom' | 'validUntil'> {
  /** The type's lifetime, for an offer that names no end. */
  validitySec?: number;
  /** That under which it is signed. */
  chain?: readonly Certificate[];
}

/** Verifiers refuse a credential after its certificate's end, so only an offer's own end goes beyond that. */
export function endOf({ validFrom, validUntil, validitySec, chain }: Terms, at: Date): Date | undefined {
  if (validUntil) return validUntil;
  const last = chain && endOfChain(chain);
  if (!validitySec) return last;
  const end = Math.max(epochSeconds(at), epochSeconds(validFrom ?? at)) + validitySec;
  // An exact end would give away the time of issuance. Hiding that costs at most a hundredth of the lifetime.
  const rounded = new Date(1000 * floor(end, UNITS_SEC.find((unit) => 100 * unit <= validitySec) ?? 1));
  return last && last < rounded ? last : rounded;
}

/** An exact time would let verifiers recognise the holder, or the members of one batch (RFC 9901, section 10.1). */
export function validityOf(
  terms: Terms,
  count: number,
  at: Date,
): { iat: number; nbf: number | undefined; exp: number | undefined } {
  const now = epochSeconds(at);
  const [nbf, exp] = [terms.validFrom, endOf(terms, at)].map((time) => time && epochSeconds(time));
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
  // Verifiers refuse what claims to be signed before its certificate began.
  const starts = terms.chain?.map(({ notBefore }) => epochSeconds(notBefore)) ?? [];
  return { iat: Math.max(floor(now, DAY_SEC), ...starts), ...times };
}
