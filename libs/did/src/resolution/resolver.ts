import { FormatError, parseJsonObject, quote } from '@svc-trust/encoding';
import { didFileUrl, isWebDid, parseDid } from '../did-url';
import { DidDocument, type Relationship } from '../document/did-document';
import { documentOfKeyDid, readKeyDid } from '../document/key-dids';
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

export const DID_METHODS = ['did:webvh', 'did:tdw', 'did:web', 'did:jwk', 'did:key'];

/** Throws a FormatError if no state of the network would let this DID resolve. */
export function checkResolvable(did: string): void {
  if (!DID_METHODS.some((method) => did.startsWith(`${method}:`)))
    throw new FormatError(`the DID ${quote(did)} is of none of the methods ${DID_METHODS.join(', ')}`);
  if (!readKeyDid(did)) didFileUrl(did, '');
}

async function readDidFile(did: string, file: string, options: ResolverOptions): Promise<string> {
  const url = didFileUrl(did, file, options.plainLocalhost);
  return textOf(await options.fetch(url, { maxBytes: MAX_DID_LOG_BYTES }), url);
}

function asResolutionError(did: string, error: unknown): unknown {
  if (error instanceof NotFoundError) return new DidResolutionError(did, 'not-found', error.message);
  if (error instanceof FetchError) return new DidResolutionError(did, 'unreachable', error.message);
  return error instanceof FormatError ? new DidResolutionError(did, 'invalid', error.message) : error;
}

/** Fetches and verifies a DID's log, with no cache. The state may be a deactivated one. */
export async function fetchLogState(did: string, options: ResolverOptions): Promise<LogState> {
  try {
    // A did:web has an address too, but no log.
    parseDid(did);
    const entries = parseLog(await readDidFile(did, 'did.jsonl', options));
    const state = verifyLog(entries, {
      notAfter: new Date(options.now().getTime() + options.clockSkewSec * 1000),
    });
    if (state.did !== did) throw new FormatError(`the log at its address is that of ${state.did}`);
    if (state.witnessDuties.length > 0)
      checkWitnesses(state, entries, parseWitnessFile(await readDidFile(did, WITNESS_FILE, options)));
    return state;
  } catch (error) {
    throw asResolutionError(did, error);
  }
}

interface Resolution {
  /** A deactivation is cached like a document, so that it replaces the document that it ends. */
  document: DidDocument | 'deactivated';
  ttlSec?: number;
}

async function fetchDocument(did: string, options: ResolverOptions): Promise<Resolution> {
  checkResolvable(did);
  if (!isWebDid(did)) {
    const { deactivated, document, ttl } = await fetchLogState(did, options);
    return deactivated
      ? { document: 'deactivated' }
      : { document: new DidDocument(did, document), ttlSec: ttl };
  }
  const document = parseJsonObject(await readDidFile(did, 'did.json', options), 'its document');
  if (document.id !== did)
    throw new FormatError(`the document at its address is that of ${quote(document.id)}`);
  return { document: new DidDocument(did, document) };
}

/** The present document of a did:webvh, did:tdw or did:web, with no cache. */
export async function fetchDidDocument(did: string, options: ResolverOptions): Promise<DidDocument> {
  const { document } = await fetchDocument(did, options).catch((error: unknown) => {
    throw asResolutionError(did, error);
  });
  if (document === 'deactivated') throw new DidResolutionError(did, 'deactivated', 'it is deactivated');
  return document;
}

export const DID_CACHE_MS = 60_000;
export const MIN_REFRESH_INTERVAL_MS = 1000;

const PARSED_JSON_FACTOR = 4;

export class DidResolver {
  private readonly cache: FreshCache<Resolution>;

  constructor(options: ResolverOptions) {
    this.cache = new FreshCache<Resolution>({
      load: (did) => fetchDocument(did, options),
      minIntervalMs: MIN_REFRESH_INTERVAL_MS,
      maxBytes: 16 * 1024 * 1024,
      bytesOf: ({ document }) =>
        document === 'deactivated' ? 0 : PARSED_JSON_FACTOR * JSON.stringify(document.json).length,
    });
  }

  /** The document in which to look a key up. If the cached one lacks it, one fetched after `askedAt`. */
  async resolveFor(
    did: string,
    kid: string | undefined,
    askedAt: Instant,
    purposes: readonly Relationship[] = ['assertionMethod'],
  ): Promise<DidDocument> {
    try {
      const keyDid = readKeyDid(did);
      if (keyDid) return documentOfKeyDid(keyDid);
      // The DID's own ttl can shorten our time, and never lengthen it. Below a second, holders would wait for refreshes.
      const { ttlSec = Infinity } = await this.cache.get(did, askedAt - DID_CACHE_MS);
      const maxAgeMs = Math.min(DID_CACHE_MS, Math.max(MIN_REFRESH_INTERVAL_MS, ttlSec * 1000));
      const cached = await this.resolve(did, askedAt - maxAgeMs);
      return kid === undefined || cached.has(kid, purposes) ? cached : await this.resolve(did, askedAt);
    } catch (error) {
      throw asResolutionError(did, error);
    }
  }

  private async resolve(did: string, notBefore: Instant): Promise<DidDocument> {
    const { document } = await this.cache.get(did, notBefore);
    if (document === 'deactivated') throw new DidResolutionError(did, 'deactivated', 'it is deactivated');
    return document;
  }
}
