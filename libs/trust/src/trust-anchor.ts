import { type Clock, StatusChecker } from '@svc-trust/credentials';
import { DidResolver, type Fetch, type ResolverOptions } from '@svc-trust/did';

/** A governing body whose statements about issuers count. */
export interface TrustAnchor {
  did: string;
  /** Without a trailing slash. */
  trust_registry_uri: string;
  require?: 'issuance' | 'identity';
  /** The version of the Trust Protocol. Absent means 1.0. */
  protocol?: '1.0' | '2.0';
}

/** An issuer, and the type that it claims to issue. */
export interface Claimant {
  issuer: string;
  vct: string;
  /** The credential's own `vct`, which differs where it counts as `vct` by its `aka_vcts`. */
  ownVct?: unknown;
}

/** What it takes to read and validate statements. */
export interface StatementSources {
  fetch: Fetch;
  resolver: DidResolver;
  statuses: StatusChecker;
  clock: Clock;
}

/** Sources that read a statement's status anew for each check. */
export function uncachedSources(access: ResolverOptions): StatementSources {
  const { fetch } = access;
  const statuses = new StatusChecker({ fetch, clock: access, maxAgeMs: 0 });
  return { fetch, resolver: new DidResolver(access), statuses, clock: access };
}
