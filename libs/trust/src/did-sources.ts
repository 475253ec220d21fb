import { didIssuer, Refusal } from '@svc-trust/credentials';
import type { DidResolver } from '@svc-trust/did';
import { quote } from '@svc-trust/encoding';
import type { AnchorChecker } from './anchor-checker';
import type { TrustAnchor } from './trust-anchor';
import type { TrustSource } from './trust-source';

/** These DIDs may issue any type. */
export function listedDids(dids: readonly string[], resolver: DidResolver): TrustSource {
  return {
    trusts: 'name',
    accept({ issuer }) {
      if (dids.includes(issuer)) return didIssuer(issuer, resolver);
      throw new Refusal('issuer_not_accepted', `its issuer ${quote(issuer)} is not in accepted_issuer_dids`);
    },
  };
}

/** A DID may issue the types for which an anchor has made a trust statement about it. */
export function vouchedDids(
  anchors: readonly TrustAnchor[],
  checker: AnchorChecker,
  resolver: DidResolver,
): TrustSource {
  return {
    trusts: 'name',
    async accept({ issuer, types, claims }, askedAt) {
      for (const vct of types()) await checker.check(anchors, { issuer, vct, ownVct: claims.vct }, askedAt);
      return didIssuer(issuer, resolver);
    },
  };
}
