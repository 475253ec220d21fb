import { setTimeout as sleep } from 'node:timers/promises';
import { sha256 } from '@svc-trust/crypto';
import { FreshCache } from '@svc-trust/did';
import type { StoredDocument } from '@svc-trust/stores';
import { readCandidates, type V2Statement, type V2Type } from '@svc-trust/trust';
import type { Collection } from 'mongodb';
import { type Reading, readOwn, type TrustRegistry } from './read-own';

// After this, a request goes on with what is known, and the reading finishes in the background.
const MAX_WAIT_MS = 1500;

/** What was last found valid, so that a replica which starts during an outage has it too. */
export interface StoredStatements extends StoredDocument {
  tokens: string[];
}

/** The statements about a service's own DIDs. */
export class OwnStatements {
  private readonly readings: FreshCache<Reading>;

  constructor(
    readonly registry: TrustRegistry,
    private readonly types: readonly V2Type[],
    private readonly stored: Collection<StoredStatements>,
    private readonly maxAgeMs: number,
  ) {
    this.readings = new FreshCache({
      load: (did, previous) => this.read(did, previous),
      minIntervalMs: 0,
      maxBytes: 16 * 1024 * 1024,
      bytesOf: ({ statements }) => statements.reduce((sum, { token }) => sum + 4 * token.length, 0),
    });
  }

  async about(did: string): Promise<Reading> {
    const notBefore = performance.now() - this.maxAgeMs;
    const known = await this.readings.get(did, -Infinity);
    const fresh = this.readings.get(did, notBefore).catch(() => known);
    // A registry that hung the last time is not waited for.
    const waitMs = known.outage && known.statements.length > 0 ? 0 : MAX_WAIT_MS;
    return Promise.race([fresh, sleep(waitMs, known, { ref: false })]);
  }

  private async read(did: string, previous: Reading | undefined): Promise<Reading> {
    const { url, anchors } = this.registry;
    const _id = sha256(JSON.stringify([did, url, anchors]));
    const earlier = previous?.statements ?? this.parse((await this.stored.findOne({ _id }))?.tokens);
    const reading = await readOwn(this.registry, did, this.types, earlier);
    const tokens = reading.statements.map(({ token }) => token);
    if (tokens.join() !== earlier.map(({ token }) => token).join())
      await this.stored.updateOne({ _id }, { $set: { formatVersion: 1, tokens } }, { upsert: true });
    return reading;
  }

  private parse(tokens: string[] = []): V2Statement[] {
    return this.types.flatMap((type) => readCandidates(tokens, type).statements);
  }
}
