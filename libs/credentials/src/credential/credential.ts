import type { SignatureAlgorithm } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';

/** Stands in for an array item that was not disclosed, so that the others keep their indexes. */
export const UNDISCLOSED = Symbol('undisclosed');

export type ClaimLocation = readonly (string | number)[];

/** What a well-formed credential of any format says. Queries and trust see no more than this. */
export interface Credential {
  /** A DID, a URL, or the subject of the signer's certificate. */
  readonly issuer: string;
  /** The `vct` or the doctype. */
  readonly type: string;
  /** The further types that the issuer says it is of, such as the one that its own derives from. */
  readonly otherTypes: readonly string[];
  /** That of the issuer's signature. */
  readonly algorithm: SignatureAlgorithm;
  readonly claims: JsonObject;
  /** The same with UNDISCLOSED in arrays. Queries use it: a holder must not pass item 1 off as item 0. */
  readonly indexedClaims: JsonObject;
  /** The claims that the holder could have withheld. */
  readonly disclosures: readonly { location: ClaimLocation }[];
}
