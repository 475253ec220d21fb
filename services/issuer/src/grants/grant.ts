import { randomToken, sha256 } from '@svc-trust/crypto';
import type { Trace } from '@svc-trust/http';
import type { Issuer } from '../issuer';
import { collectableUntil, findOffer, moveOffer } from '../offers/phases';
import type { Offer } from '../offers/store';

const ACCESS_TOKEN_TTL_MS = 600_000;

/** A wallet's right to collect from one offer, however it came by that. */
export interface Grant {
  tokenHash: string;
  expiresAt: Date;
  /** It is never extended beyond this. */
  latestEnd?: Date;
  dpopThumbprint?: string;
}

/** Gives the offer to one wallet. Returns undefined if another was faster, or the offer has ended. */
export async function createGrant(
  issuer: Issuer,
  offer: Offer,
  dpopThumbprint: string | undefined,
  trace: Trace,
): Promise<{ accessToken: string; lifetimeSec: number } | undefined> {
  const accessToken = randomToken();
  const now = Date.now();
  const limitSec =
    offer.deferred && !dpopThumbprint ? issuer.settings.DEFERRED_BEARER_TOKEN_TTL_SEC : undefined;
  const latestEnd = limitSec === undefined ? undefined : new Date(now + limitSec * 1000);
  const expiresAt = collectableUntil(grantEnd(offer, now).getTime(), latestEnd);
  const grant: Grant = { tokenHash: sha256(accessToken), expiresAt, latestEnd, dpopThumbprint };
  if (!(await moveOffer(issuer, offer, 'IN_PROGRESS', trace, { access: grant }))) return undefined;
  return { accessToken, lifetimeSec: Math.max(1, Math.floor((grant.expiresAt.getTime() - now) / 1000)) };
}

/** Undefined if the token is unknown or has expired. */
export async function findGrant(
  issuer: Issuer,
  accessToken: string,
  trace: Trace,
): Promise<{ grant: Grant; offer: Offer } | undefined> {
  const offer = await findOffer(issuer, 'access.tokenHash', sha256(accessToken), trace);
  return offer?.access && offer.access.expiresAt > new Date() ? { grant: offer.access, offer } : undefined;
}

/** The grant of a deferred offer lasts as long as the offer can. */
function grantEnd({ deferred, deferralSec, expiresAt }: Offer, now: number): Date {
  if (!deferred) return new Date(now + ACCESS_TOKEN_TTL_MS);
  return deferralSec ? new Date(Math.max(expiresAt.getTime(), now + deferralSec * 1000)) : expiresAt;
}
