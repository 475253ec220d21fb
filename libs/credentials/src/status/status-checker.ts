import {
  checkFound,
  type Fetch,
  type FetchAnswer,
  FetchError,
  FreshCache,
  type Instant,
  textOf,
} from '@svc-trust/did';
import { FormatError, quote } from '@svc-trust/encoding';
import { LRUCache } from 'lru-cache';
import type { Signed, TrustedIssuer } from '../credential/issuer-signature';
import { checkValidity, type Clock } from '../credential/validity';
import { Refusal } from '../errors';
import {
  IDENTIFIER_LIST_MEDIA_TYPE,
  type IdentifierListToken,
  readIdentifierList,
  readStatusListCwt,
  STATUS_LIST_CWT_MEDIA_TYPE,
} from './cwt-lists';
import { Status, type StatusList } from './status-list';
import {
  MAX_STATUS_LIST_TOKEN_BYTES,
  readStatusListToken,
  STATUS_LIST_MEDIA_TYPE,
  type ListToken,
  type StatusListToken,
} from './status-list-token';
import { readStatusClaim, type StatusReference } from './status-reference';

export interface StatusCheckerOptions {
  fetch: Fetch;
  clock: Clock;
  /** How old a list may be when a check is asked for. With 0, every check sees the source's present list. */
  maxAgeMs: number;
  maxInflatedBytes?: number;
}

interface FetchedList {
  body: Buffer;
  etag: string | undefined;
  token: StatusListToken | IdentifierListToken;
}

const MEDIA_TYPES: Record<StatusReference['kind'], string> = {
  jwt: STATUS_LIST_MEDIA_TYPE,
  cwt: STATUS_LIST_CWT_MEDIA_TYPE,
  identifiers: IDENTIFIER_LIST_MEDIA_TYPE,
};

/** One URL may serve several forms. */
const keyOf = ({ kind, uri }: StatusReference): string => `${kind} ${uri}`;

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
      load: (key, previous) => this.fetchList(key, previous),
      minIntervalMs: 0,
      maxBytes: 16 * 1024 * 1024,
      bytesOf: ({ body, token }) => ('revoked' in token ? 12 : 3) * body.length,
    });
  }

  /** Refuses unless the `status` claim points at a valid entry, in a list that `issuer` signed. */
  async check(status: unknown, issuer: TrustedIssuer, askedAt: Instant): Promise<void> {
    await this.checkReference(readStatusClaim(status), issuer, askedAt);
  }

  async checkReference(reference: StatusReference, issuer: TrustedIssuer, askedAt: Instant): Promise<void> {
    const list = (): string =>
      `the ${'id' in reference ? 'identifier' : 'status'} list ${quote(reference.uri)}`;
    const value = await this.read(reference, issuer, askedAt).catch((error: unknown) => {
      if (!(error instanceof Refusal || error instanceof FormatError || error instanceof FetchError))
        throw error;
      throw new Refusal('unresolvable_status_list', `${list()} cannot be used: ${error.message}`);
    });
    if (value === Status.valid) return;
    const place = 'id' in reference ? `in ${list()}` : `index ${reference.idx} of ${list()}`;
    if (value === Status.revoked) throw new Refusal('credential_revoked', `it is revoked (${place})`);
    if (value === Status.suspended) throw new Refusal('credential_suspended', `it is suspended (${place})`);
    throw new Refusal('credential_invalid', `it has the unknown status value ${value} (${place})`);
  }

  private async read(reference: StatusReference, issuer: TrustedIssuer, askedAt: Instant): Promise<number> {
    const token = await this.freshToken(keyOf(reference), askedAt);
    if (token.iss !== undefined && issuer.id !== undefined && token.iss !== issuer.id) {
      throw new FormatError(`its iss is ${quote(token.iss)}, not ${issuer.id}`);
    }
    await issuer.checkSignature(withCertificateOf(reference, token), askedAt);
    checkValidity(token, 'it', this.options.clock);
    if ('id' in reference)
      return (token as IdentifierListToken).revoked.has(reference.id) ? Status.revoked : Status.valid;
    return this.inflate(token as StatusListToken).get(reference.idx);
  }

  private inflate(token: StatusListToken): StatusList {
    const list = this.inflated.get(token) ?? token.list(this.options.maxInflatedBytes);
    this.inflated.set(token, list);
    return list;
  }

  private async freshToken(key: string, askedAt: Instant): Promise<FetchedList['token']> {
    const { maxAgeMs, clock } = this.options;
    const { token } = await this.lists.get(key, askedAt - maxAgeMs);
    // The list's own ttl and exp can only shorten the configured time.
    const expired = token.exp !== undefined && token.exp * 1000 <= clock.now().getTime();
    const allowedMs = expired ? 0 : Math.max(0, (token.ttl ?? Infinity) * 1000);
    return allowedMs >= maxAgeMs ? token : (await this.lists.get(key, askedAt - allowedMs)).token;
  }

  private async fetchList(key: string, previous: FetchedList | undefined): Promise<FetchedList> {
    const kind = key.slice(0, key.indexOf(' ')) as StatusReference['kind'];
    const uri = key.slice(kind.length + 1);
    const headers = {
      accept: MEDIA_TYPES[kind],
      ...(previous?.etag && { 'if-none-match': previous.etag }),
    };
    const answer = await this.options.fetch(uri, {
      headers,
      maxBytes: MAX_STATUS_LIST_TOKEN_BYTES,
      maxRedirects: MAX_REDIRECTS,
    });
    if (answer.status === 304 && previous?.etag) return previous;
    checkFound(answer, uri);
    const { body } = answer;
    const token = previous?.body.equals(body) ? previous.token : readList(answer, kind, uri);
    return { body, etag: answer.headers.etag, token };
  }
}

function readList(answer: FetchAnswer, kind: StatusReference['kind'], uri: string): FetchedList['token'] {
  if (kind === 'identifiers') return readIdentifierList(answer.body, uri);
  // An issuer of both formats may keep one list for them, as a JWT. No COSE message starts with ASCII.
  const isCwt = kind === 'cwt' && (answer.body[0] ?? 0) >= 0x80;
  return isCwt ? readStatusListCwt(answer.body, uri) : readStatusListToken(textOf(answer, uri), uri);
}

function withCertificateOf({ certificate }: StatusReference, token: ListToken): Signed {
  return certificate ? { ...token, certificates: () => [...token.certificates(), certificate] } : token;
}
