import type { AnySigner, DecryptionJwk, PublicJwk, SignatureAlgorithm } from '@svc-trust/crypto';
import type { DidResolver, Fetch, Instant } from '@svc-trust/did';
import type { JsonObject } from '@svc-trust/encoding';
import type { Credential } from '../credential/credential';
import type { Signed } from '../credential/issuer-signature';
import type { Clock, TimeClaims } from '../credential/validity';
import type { StatusReference } from '../status/status-reference';
import type { StatusEntry } from '../status/status-list-token';
import type { FormatName } from './names';

export interface CredentialFormat {
  /** Refuses what is malformed, or signed with another algorithm. It checks nothing else, and fetches nothing. */
  read(presentation: unknown, algorithms: readonly SignatureAlgorithm[]): Presented;
  issue(credential: NewCredential, by: AnySigner): Promise<string>;
}

export interface Presented extends Credential {
  readonly signature: Signed;
  /** What the business system gets once every check has passed. */
  readonly result: JsonObject;
  /** The members of the result that say what it is and whose, which are never left out. */
  readonly heading: JsonObject;
  /** Refuses claims that are not the issuer's, where the signature alone does not show that. */
  checkContent?(): void;
  checkValidity(clock: Clock): void;
  /** Empty only if the credential has no status. Refuses one that cannot be looked up. */
  statusReferences(): StatusReference[];
  /**
   * Refuses unless the holder has answered this challenge. It may fetch the holder's key, so the issuer's signature
   * must have been checked.
   */
  checkBinding(policy: BindingPolicy, sources: KeySources, askedAt: Instant): Promise<Binding>;
}

/** What the holder has signed. It is empty where there is no signature. */
export interface Binding {
  algorithm?: SignatureAlgorithm;
  transactionData?: { hashes: unknown; algorithm: unknown };
}

/** What the holder's proof must cover. */
export interface Challenge {
  /** The client id, or in a browser "origin:" and the page's origin. */
  audience: string;
  nonce: string;
  /** What an mdoc covers in place of those two. */
  sessionTranscript?: () => Buffer;
}

export interface BindingPolicy extends Challenge {
  required: boolean;
  algorithms: readonly SignatureAlgorithm[];
  /** The verifier's name, where the audience is not. */
  clientId?: string;
  /** With it, an mdoc may answer with a MAC. */
  readerKey?: DecryptionJwk;
}

export interface KeySources {
  resolver: DidResolver;
  fetch: Fetch;
  clock: Clock;
}

export interface NewCredential {
  format: FormatName;
  /** For an SD-JWT's header. */
  profileVersion?: string;
  /** The name that it gives its issuer, where the certificate alone does not. */
  issuer?: string;
  type: string;
  /** Claims that every verifier sees. */
  plain: JsonObject;
  /** Claims that the holder may withhold. For an mdoc, typed elements by namespace. */
  disclosable: JsonObject;
  validity: TimeClaims<number>;
  /** The holder's key, and the name by which the holder gave it, if any. */
  holder: { jwk: PublicJwk; kid?: string | null };
  status?: StatusEntry;
}
