import { FreshCache } from '@svc-trust/did';
import type { Capabilities } from '@svc-trust/verifications';
import type { Collection } from 'mongodb';

const MAX_AGE_MS = 1000;

/** What verifier-oid4vp has written about itself. */
export class WalletSide {
  private readonly cache: FreshCache<Capabilities | null>;

  constructor(
    collection: Collection<Capabilities>,
    private readonly name: string,
  ) {
    const load = (_id: string): Promise<Capabilities | null> => collection.findOne({ _id });
    this.cache = new FreshCache({ load, minIntervalMs: 0, maxBytes: 2 ** 20, bytesOf: () => 0 });
  }

  /** Null if it has never started. It is read anew unless it has what is wanted, so that no refusal rests on an old copy. */
  async capabilities(hasWanted: (known: Capabilities) => boolean): Promise<Capabilities | null> {
    const now = performance.now();
    const known = await this.cache.get(this.name, now - MAX_AGE_MS);
    return known && hasWanted(known) ? known : this.cache.get(this.name, now);
  }
}
