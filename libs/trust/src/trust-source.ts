import { Refusal, type TrustedIssuer } from '@svc-trust/credentials';
import type { Instant } from '@svc-trust/did';

/** Who a credential says has issued it. Nothing of this is verified yet. */
export interface ClaimedIssuer {
  issuer: string;
  /** The types that the issuer must be allowed to issue. */
  types: () => readonly [string, ...string[]];
}

/** One way in which a verification names the issuers that it trusts. */
export interface TrustSource {
  /** Refuses an issuer that it does not trust. It never fetches from an address that the credential names. */
  accept(claimed: ClaimedIssuer, askedAt: Instant): TrustedIssuer | Promise<TrustedIssuer>;
}

/** Asks the sources in order. If none accepts, the refusal is that of the last. */
export async function acceptIssuer(
  sources: readonly TrustSource[],
  claimed: ClaimedIssuer,
  askedAt: Instant,
): Promise<TrustedIssuer> {
  let refusal: Refusal | undefined;
  for (const source of sources) {
    try {
      return await source.accept(claimed, askedAt);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusal = error;
    }
  }
  throw refusal ?? new Refusal('issuer_not_accepted', 'no issuer is trusted');
}
