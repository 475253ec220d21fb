import { Refusal, type Signed, type TrustedIssuer } from '@svc-trust/credentials';
import type { Instant } from '@svc-trust/did';
import type { JsonObject } from '@svc-trust/encoding';

/** Who a credential says has issued it. Nothing of this is verified yet. */
export interface ClaimedIssuer {
  issuer: string;
  /** The types that the issuer must be allowed to issue. */
  types: () => readonly [string, ...string[]];
  signature: Signed;
  claims: JsonObject;
}

/** One way in which a verification names the issuers that it trusts. */
export interface TrustSource {
  /** Whether it goes by the issuer's DID or URL, or by the certificates that come with the credential. */
  trusts: 'name' | 'certificate';
  /** Refuses an issuer that it does not trust. It never fetches from an address that only the credential names. */
  accept(claimed: ClaimedIssuer, askedAt: Instant): TrustedIssuer | Promise<TrustedIssuer>;
}

/**
 * The first issuer that a source accepts and whose key has signed the credential. A credential may name its issuer in
 * two ways, such as by `iss` and by `x5c`, and each counts only with its own key.
 */
export async function acceptIssuer(
  sources: readonly TrustSource[],
  claimed: ClaimedIssuer,
  askedAt: Instant,
): Promise<TrustedIssuer> {
  const refusals: Refusal[] = [];
  let isNameTried = false;
  for (const source of sources) {
    if (source.trusts === 'name' && isNameTried) continue;
    try {
      const issuer = await source.accept(claimed, askedAt);
      // Another source of names would only lead to the same keys.
      isNameTried ||= source.trusts === 'name';
      await issuer.checkSignature(claimed.signature, askedAt);
      return issuer;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusals.push(error);
    }
  }
  const reasons = refusals.map(({ message }) => message).join('; ');
  throw (
    refusals.find(({ code }) => code !== 'issuer_not_accepted') ??
    new Refusal('issuer_not_accepted', reasons || 'no issuer is trusted')
  );
}
