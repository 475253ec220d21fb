import type { DidSigner, PublicJwk, SignatureAlgorithm } from '@svc-trust/crypto';
import type { DidResolver, Fetch, Instant } from '@svc-trust/did';
import type { JsonObject } from '@svc-trust/encoding';
import type { Credential } from '../credential/credential';
import type { Signed } from '../credential/issuer-signature';
import type { Clock, TimeClaims } from '../credential/validity';
import type { StatusEntry } from '../status/status-list-token';
import type { FormatName } from './names';

export interface CredentialFormat {
  /** Refuses what is malformed, or signed with another algorithm. It checks nothing else, and fetches nothing. */
  read(presentation: unknown, algorithms: readonly SignatureAlgorithm[]): Presented;
  issue(credential: NewCredential, by: DidSigner): Promise<string>;
}

export interface Presented extends Credential {
  readonly signature: Signed;
  readonly validity: TimeClaims;
  /** Undefined only if the credential has none. */
  readonly status: unknown;
  /** What the business system gets once every check has passed. */
  readonly result: JsonObject;
  /**
   * Refuses unless the holder has answered this challenge, and returns the algorithm of that proof, if there is one.
   * It may fetch the holder's key, so the issuer's signature must have been checked.
   */
  checkBinding(
    policy: BindingPolicy,
    sources: KeySources,
    askedAt: Instant,
  ): Promise<SignatureAlgorithm | undefined>;
}

export interface Challenge {
  audience: string;
  nonce: string;
}

export interface BindingPolicy extends Challenge {
  required: boolean;
  algorithms: readonly SignatureAlgorithm[];
}

export interface KeySources {
  resolver: DidResolver;
  fetch: Fetch;
  clock: Clock;
}

export interface NewCredential {
  format: FormatName;
  type: string;
  /** Claims that every verifier sees. */
  plain: JsonObject;
  /** Claims that the holder may withhold. */
  disclosable: JsonObject;
  validity: TimeClaims<number>;
  /** The holder's key, and the name by which the holder gave it, if any. */
  holder: { jwk: PublicJwk; kid?: string | null };
  status?: StatusEntry;
}
