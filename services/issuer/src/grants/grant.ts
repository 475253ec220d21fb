import { randomToken, sha256 } from '@svc-trust/crypto';
import type { Trace } from '@svc-trust/http';
import type { Client } from '../attestations/wallet-attestation';
import { hasRenewableType } from '../credentials/uncollected';
import type { Issuer } from '../issuer';
import { collectableUntil, findOffer, isOpen, moveOffer } from '../offers/phases';
import { type Offer, withOthers } from '../offers/store';

export const ACCESS_TOKEN_TTL_MS = 600_000;

/** A wallet's right to collect from one offer, however it came by that. */
export interface Grant {
  tokenHash: string;
  expiresAt: Date;
  /** It is never extended beyond this. */
  latestEnd?: Date;
  dpopThumbprint?: string;
  /** How many issuances were made with earlier tokens. */
  issuancesBefore?: number;
}

/** A wallet's right to new grants. It is bound to the key of its attestation, or else to that of its DPoP proofs. */
export interface Renewal {
  tokenHash: string;
  /** That of the token before, where the profile lets a wallet repeat a request whose answer was lost. */
  previousHash?: string;
  expiresAt: Date;
  attestedKey?: string;
  dpopThumbprint?: string;
}

/** The wallet at the token endpoint, with the keys that it has proven. */
export interface Wallet extends Client {
  dpopThumbprint: string | undefined;
}

export interface Tokens {
  accessToken: string;
  lifetimeSec: number;
  refreshToken: string | undefined;
  /** The types to name in the answer, for a wallet that asked with authorization_details. */
  detailsFor?: string[];
}

/** The tokens, and what to store of them. */
export function newTokens(
  issuer: Issuer,
  offer: Offer,
  { dpopThumbprint, attestedKey }: Wallet,
): [Tokens, { access: Grant; renewal?: Renewal }] {
  const { settings } = issuer;
  const now = Date.now();
  const limitSec = dpopThumbprint ? undefined : settings.DEFERRED_BEARER_TOKEN_TTL_SEC;
  const mayBeDeferred = offer.deferred || offer.isWalletInitiated === true || offer.renewal !== undefined;
  const latestEnd = limitSec && mayBeDeferred ? new Date(now + limitSec * 1000) : undefined;
  const expiresAt = collectableUntil(grantEnd(offer, now).getTime(), latestEnd);
  // A refresh token that is bound to no key would be a password for the credential.
  const refreshToken =
    hasRenewableType(issuer, offer) && (attestedKey ?? dpopThumbprint) ? randomToken() : undefined;
  const accessToken = randomToken();
  const issuancesBefore = withOthers(offer.issued).length || undefined;
  return [
    { accessToken, refreshToken, lifetimeSec: Math.max(1, Math.floor((expiresAt.getTime() - now) / 1000)) },
    {
      access: { tokenHash: sha256(accessToken), expiresAt, latestEnd, dpopThumbprint, issuancesBefore },
      ...(refreshToken && {
        renewal: {
          tokenHash: sha256(refreshToken),
          expiresAt: new Date(now + settings.REFRESH_TOKEN_TTL_SEC * 1000),
          ...(attestedKey ? { attestedKey } : { dpopThumbprint }),
        },
      }),
    },
  ];
}

/** Gives the offer to one wallet. Returns undefined if another was faster, or the offer has ended. */
export async function createGrant(
  issuer: Issuer,
  offer: Offer,
  wallet: Wallet,
  trace: Trace,
  set: Partial<Offer> = {},
): Promise<Tokens | undefined> {
  const [tokens, stored] = newTokens(issuer, offer, wallet);
  return (await moveOffer(issuer, offer, 'IN_PROGRESS', trace, { ...set, ...stored })) && tokens;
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
function grantEnd({ phase, deferred, deferralSec, expiresAt }: Offer, now: number): Date {
  if (!deferred || !isOpen(phase)) return new Date(now + ACCESS_TOKEN_TTL_MS);
  return deferralSec ? new Date(Math.max(expiresAt.getTime(), now + deferralSec * 1000)) : expiresAt;
}
