import type { ClaimsPath } from '@svc-trust/credentials';
import { Warnings } from '@svc-trust/validation';

/**
 * What a look at a request found, by place. An impossible part refuses the request only if the wallet has no way
 * around it, such as another option of a set. Otherwise it is a warning.
 */
export class Review {
  constructor(
    readonly faults = new Warnings(),
    readonly warnings = new Warnings(),
  ) {}

  at(...steps: PropertyKey[]): Review {
    return new Review(this.faults.at(...steps), this.warnings.at(...steps));
  }

  impossible(reason: string): false {
    this.faults.add(reason);
    this.warnings.add(reason);
    return false;
  }

  warn(reason: string): void {
    this.warnings.add(reason);
  }
}

/** The only values of `iss` that can pass, or undefined where an anchor or a certificate may vouch for any. */
export type Issuers = ReadonlySet<string> | undefined;

/** Whom a request trusts, as far as its queries depend on that. */
export interface Trusted {
  issuers: Issuers;
  /** Whether it trusts anyone by a DID or a URL. */
  namesIssuers: boolean;
  /** The only DIDs that can pass, or undefined where a trust anchor may vouch for any. */
  dids: ReadonlySet<string> | undefined;
  /** For each trusted certificate and list, the types that it may sign, or undefined for any. */
  certifiedTypes: readonly (readonly string[] | undefined)[];
  /** The names and URLs of its trusted lists, or undefined if they are not known. */
  lists: ReadonlySet<string> | undefined;
}

/** The claims that every credential has as text. */
export const isTextClaim = (name: unknown): boolean => name === 'iss' || name === 'vct';

/** Why no credential has anything at this path, and what to ask for. */
export function whyNoClaimAt(path: ClaimsPath): string | undefined {
  const [first] = path;
  if (typeof first !== 'string') return 'the claims are no array, so it must start with a name';
  // These members are gone once the disclosures are applied.
  if (first === '_sd_alg' || path.includes('_sd') || path.includes('...'))
    return 'it names a part of SD-JWT itself; ask for the claim by its own name';
  return isTextClaim(first) && path.length > 1
    ? `${first} is text, with nothing inside; name the claim alone`
    : undefined;
}
