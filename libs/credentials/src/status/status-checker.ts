import { type Fetch, FetchError, FreshCache, type Instant, textOf } from '@svc-trust/did';
import { FormatError, isObject, quote } from '@svc-trust/encoding';
import { LRUCache } from 'lru-cache';
import type { TrustedIssuer } from '../credential/issuer-signature';
import { checkValidity, type Clock } from '../credential/validity';
import { Refusal } from '../errors';
import { Status, type StatusList } from './status-list';
import {
  MAX_STATUS_LIST_TOKEN_BYTES,
  readStatusListToken,
  STATUS_LIST_MEDIA_TYPE,
  type StatusEntry,
  type StatusListToken,
} from './status-list-token';

export interface StatusCheckerOptions {
  fetch: Fetch;
  clock: Clock;
  /** How old a list may be when a check is asked for. With 0, every check sees the source's present list. */
  maxAgeMs: number;
  maxInflatedBytes?: number;
}

interface FetchedList {
  text: string;
  etag: string | undefined;
  token: StatusListToken;
}

const MAX_INFLATED_CACHE_BYTES = 32 * 1024 * 1024;

// Token Status List, section 8.2: a client should follow redirects.
const MAX_REDIRECTS = 3;

export class StatusChecker {
  private readonly lists: FreshCache<FetchedList>;
  /** Apart from the tokens, because a list's size is known only once its signature has been checked. */
  private readonly inflated = new LRUCache<StatusListToken, StatusList>({
    maxSize: MAX_INFLATED_CACHE_BYTES,
    // An entry keeps its token alive too.
    sizeCalculation: ({ bytes }, { encodedLength }) => bytes.length + 3 * encodedLength,
  });

  constructor(private readonly options: StatusCheckerOptions) {
    this.lists = new FreshCache({
      load: (uri, previous) => this.fetchList(uri, previous),
      minIntervalMs: 0,
      maxBytes: 16 * 1024 * 1024,
      bytesOf: ({ text }) => 3 * text.length,
    });
  }

  /** Refuses unless the `status` claim points at a valid entry, in a list that `issuer` signed. */
  async check(status: unknown, issuer: TrustedIssuer, askedAt: Instant): Promise<void> {
    const entry = readStatusEntry(status);
    const value = await this.read(entry, issuer, askedAt).catch((error: unknown) => {
      if (!(error instanceof Refusal || error instanceof FormatError || error instanceof FetchError))
        throw error;
      throw new Refusal(
        'unresolvable_status_list',
        `the status list ${quote(entry.uri)} cannot be used: ${error.message}`,
      );
    });
    if (value === Status.valid) return;
    const place = `index ${entry.idx} of the status list ${quote(entry.uri)}`;
    if (value === Status.revoked) throw new Refusal('credential_revoked', `it is revoked (${place})`);
    if (value === Status.suspended) throw new Refusal('credential_suspended', `it is suspended (${place})`);
    throw new Refusal('credential_invalid', `it has the unknown status value ${value} (${place})`);
  }

  private async read({ uri, idx }: StatusEntry, issuer: TrustedIssuer, askedAt: Instant): Promise<number> {
    const token = await this.freshToken(uri, askedAt);
    if (token.iss !== undefined && token.iss !== issuer.id) {
      throw new FormatError(`its iss is ${quote(token.iss)}, not ${issuer.id}`);
    }
    await issuer.checkSignature(token, askedAt);
    checkValidity(token, 'it', this.options.clock);
    const list = this.inflated.get(token) ?? token.list(this.options.maxInflatedBytes);
    this.inflated.set(token, list);
    return list.get(idx);
  }

  private async freshToken(uri: string, askedAt: Instant): Promise<StatusListToken> {
    const { maxAgeMs, clock } = this.options;
    const { token } = await this.lists.get(uri, askedAt - maxAgeMs);
    // The list's own ttl and exp can only shorten the configured time.
    const expired = token.exp !== undefined && token.exp * 1000 <= clock.now().getTime();
    const allowedMs = expired ? 0 : Math.max(0, (token.ttl ?? Infinity) * 1000);
    return allowedMs >= maxAgeMs ? token : (await this.lists.get(uri, askedAt - allowedMs)).token;
  }

  private async fetchList(uri: string, previous: FetchedList | undefined): Promise<FetchedList> {
    const headers = {
      accept: STATUS_LIST_MEDIA_TYPE,
      ...(previous?.etag && { 'if-none-match': previous.etag }),
    };
    const answer = await this.options.fetch(uri, {
      headers,
      maxBytes: MAX_STATUS_LIST_TOKEN_BYTES,
      maxRedirects: MAX_REDIRECTS,
    });
    if (answer.status === 304 && previous?.etag) return previous;
    const text = textOf(answer, uri);
    const token = text === previous?.text ? previous.token : readStatusListToken(text, uri);
    return { text, etag: answer.headers.etag, token };
  }
}

function readStatusEntry(status: unknown): StatusEntry {
  const { uri, idx } =
    isObject(status) && isObject(status.status_list) ? status.status_list : ({} as Partial<StatusEntry>);
  if (typeof uri === 'string' && typeof idx === 'number' && Number.isSafeInteger(idx) && idx >= 0)
    return { uri, idx };
  throw new Refusal(
    'unresolvable_status_list',
    `its status ${quote(status)} has no status_list with a uri and an idx`,
  );
}
