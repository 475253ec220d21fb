import type { ClaimsPath } from '@svc-trust/credentials';
import { Warnings } from '@svc-trust/runtime';

/**
 * What a look at a request found, by place. An impossible part refuses the request only if the wallet has no way
 * around it, such as another option of a set. Otherwise it is a warning, like a doubt.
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

  doubt(reason: string): void {
    this.warnings.add(reason);
  }
}

/** These members are gone once the disclosures are applied. */
export const isSdJwtSyntax = (path: ClaimsPath): boolean =>
  path[0] === '_sd_alg' || path.includes('_sd') || path.includes('...');
