import { FormatError, quote } from '@svc-trust/crypto';
import { didFileUrl } from '../did-url';
import { DidDocument } from '../document/did-document';
import type { LogState } from '../log/log-state';
import { MAX_DID_LOG_BYTES, parseLog } from '../log/parse-log';
import { verifyLog } from '../log/verify-log';
import { checkWitnesses, parseWitnessFile, WITNESS_FILE } from '../log/witnesses';
import { type Fetch, FetchError, NotFoundError, textOf } from './fetch';
import { FreshCache, type Instant } from './fresh-cache';

export interface ResolverOptions {
  fetch: Fetch;
  now(): Date;
  clockSkewSec: number;
  /** Reads a DID at localhost over http. */
  plainLocalhost: boolean;
}

export class DidResolutionError extends Error {
  override readonly name = 'DidResolutionError';

  constructor(
    did: string,
    readonly reason: 'unreachable' | 'not-found' | 'invalid' | 'deactivated',
    cause: string,
  ) {
    super(`the DID ${quote(did)} cannot be resolved: ${cause}`);
  }
}

/** Fetches and verifies a DID's log, with no cache. The state may be a deactivated one. */
export async function fetchLogState(did: string, options: ResolverOptions): Promise<LogState> {
  const read = async (file: string): Promise<string> => {
    const url = didFileUrl(did, file, options.plainLocalhost);
    return textOf(await options.fetch(url, { maxBytes: MAX_DID_LOG_BYTES }), url);
  };
  try {
    const entries = parseLog(await read('did.jsonl'));
    const state = verifyLog(entries, {
      notAfter: new Date(options.now().getTime() + options.clockSkewSec * 1000),
    });
    if (state.did !== did) throw new FormatError(`the log at its address is that of ${state.did}`);
    if (state.witnessDuties.length > 0)
      checkWitnesses(state, entries, parseWitnessFile(await read(WITNESS_FILE)));
    return state;
  } catch (error) {
    if (error instanceof NotFoundError) throw new DidResolutionError(did, 'not-found', error.message);
    if (error instanceof FetchError) throw new DidResolutionError(did, 'unreachable', error.message);
    if (error instanceof FormatError) throw new DidResolutionError(did, 'invalid', error.message);
    throw error;
  }
}

export const DID_CACHE_MS = 60_000;
export const MIN_REFRESH_INTERVAL_MS = 1000;

export class DidResolver {
  // A deactivation is cached like a document, so that it replaces the document that it ends.
  private readonly cache: FreshCache<DidDocument | 'deactivated'>;

  constructor(options: ResolverOptions) {
    this.cache = new FreshCache<DidDocument | 'deactivated'>({
      load: async (did) => {
        const { deactivated, document } = await fetchLogState(did, options);
        return deactivated ? 'deactivated' : new DidDocument(did, document);
      },
      minIntervalMs: MIN_REFRESH_INTERVAL_MS,
      maxBytes: 8 * 1024 * 1024,
      bytesOf: (document) => (document === 'deactivated' ? 0 : JSON.stringify(document.json).length),
    });
  }

  /** The document in which to look an assertion key up. If the cached one lacks it, one fetched after `askedAt`. */
  async resolveFor(did: string, kid: string | undefined, askedAt: Instant): Promise<DidDocument> {
    const cached = await this.resolve(did, askedAt - DID_CACHE_MS);
    return kid === undefined || cached.has(kid, ['assertionMethod']) ? cached : this.resolve(did, askedAt);
  }

  private async resolve(did: string, notBefore: Instant): Promise<DidDocument> {
    const document = await this.cache.get(did, notBefore);
    if (document === 'deactivated') throw new DidResolutionError(did, 'deactivated', 'it is deactivated');
    return document;
  }
}
