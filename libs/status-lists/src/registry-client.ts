import { setTimeout as sleep } from 'node:timers/promises';
import {
  MAX_STATUS_LIST_TOKEN_BYTES,
  readStatusListToken,
  STATUS_LIST_MEDIA_TYPE,
} from '@svc-trust/credentials';
import { sha256 } from '@svc-trust/crypto';
import { type Fetch, type FetchAnswer, FetchError, type FetchRequest, textOf } from '@svc-trust/did';
import {
  ApiError,
  describeAnswer,
  MAX_REGISTRY_ANSWER_BYTES,
  objectIn,
  type RegistryTokens,
  unavailable,
} from '@svc-trust/http';
import * as z from 'zod';
import { statusEntriesUrl, type StatusListValues } from './settings';

const createdEntry = z.object({ id: z.string().regex(/^[\w-]+$/), statusRegistryUrl: z.url() });
const entryVersion = z.object({ iat: z.number().nullable() });

const TOKEN_REQUEST = { headers: { accept: STATUS_LIST_MEDIA_TYPE }, maxBytes: MAX_STATUS_LIST_TOKEN_BYTES };
const CONFLICT_PAUSES_MS = [100, 400];

// The Swiss government's registry has no ETags, and no route for one entry. There, the token's hash stands for its version.
const HASH_PREFIX = 'sha256:';
const hashVersionOf = (token: string): string => HASH_PREFIX + sha256(token);

/** Whether the registry that gave this version can refuse an upload over another. */
export const isEtag = (version: string | undefined): version is string =>
  version !== undefined && !version.startsWith(HASH_PREFIX);

export interface RegistryEntry {
  id: string;
  url: string;
  etag: string | undefined;
}

/** The registry's copy of a list. `iat` is 0 before the first upload. */
export interface RegistryCopy {
  etag: string | undefined;
  iat: number;
  token: () => Promise<string>;
}

/** The status authoring API. Its failures are ApiErrors that a management route can pass on. */
export class RegistryClient {
  constructor(
    private readonly settings: StatusListValues,
    private readonly tokens: RegistryTokens,
    private readonly fetch: Fetch,
    private readonly uploadVersion: 1 | 2,
  ) {}

  async createEntry(): Promise<RegistryEntry> {
    const request = { method: 'POST', headers: { accept: 'application/json' } } as const;
    const answer = await this.call(statusEntriesUrl(this.settings), request);
    const { id, statusRegistryUrl } = read(answer, createdEntry);
    return { id, url: statusRegistryUrl, etag: answer.headers.etag };
  }

  /** Undefined if the registry has moved on from `etag`, or holds a token with a later iat. */
  async upload(id: string, token: string, etag: string | undefined): Promise<{ etag: string } | undefined> {
    const headers = { 'content-type': STATUS_LIST_MEDIA_TYPE, ...(isEtag(etag) && { 'if-match': etag }) };
    const url = statusEntriesUrl(this.settings, this.uploadVersion) + id;
    const put = (): Promise<FetchAnswer> => this.call(url, { method: 'PUT', headers, body: token });
    let answer = await put();
    // Without a condition, a 409 may only mean that two writes met.
    for (const ms of isEtag(etag) ? [] : CONFLICT_PAUSES_MS)
      if (answer.status === 409) answer = await sleep(ms).then(put);
    if (answer.status === 409 || answer.status === 412) return undefined;
    read(answer, z.unknown());
    return { etag: answer.headers.etag ?? hashVersionOf(token) };
  }

  /** `entry.etag` is the version that was last known, and tells which kind of registry it is. */
  async readCopy({ id, url, etag }: RegistryEntry): Promise<RegistryCopy> {
    if (!isEtag(etag)) return this.readPublicCopy(url);
    const request = { headers: { accept: 'application/json' } };
    const answer = await this.call(statusEntriesUrl(this.settings) + id, request);
    const iat = read(answer, entryVersion).iat ?? 0;
    return { etag: answer.headers.etag, iat, token: () => this.readToken(id, url) };
  }

  private async readPublicCopy(url: string): Promise<RegistryCopy> {
    const answer = await this.fetch(url, TOKEN_REQUEST);
    if (answer.status === 425) return { etag: undefined, iat: 0, token: () => Promise.resolve('') };
    const token = textOf(answer, url).trim();
    const { iat } = readStatusListToken(token, url);
    return { etag: hashVersionOf(token), iat, token: () => Promise.resolve(token) };
  }

  /** At the API's address if it is served there too: the public one may not be reachable from inside. */
  private async readToken(id: string, publicUrl: string): Promise<string> {
    const nearUrl = `${this.settings.SVC_STATUS_REGISTRY_API_URL}/api/v1/statuslist/${id}.jwt`;
    const near = await this.fetch(nearUrl, TOKEN_REQUEST);
    return textOf(near.status === 200 ? near : await this.fetch(publicUrl, TOKEN_REQUEST), publicUrl).trim();
  }

  private async call(url: string, request: Omit<FetchRequest, 'maxBytes'>): Promise<FetchAnswer> {
    try {
      return await this.tokens.authorize((token) =>
        this.fetch(url, {
          ...request,
          headers: { ...request.headers, authorization: `Bearer ${token}` },
          maxBytes: MAX_REGISTRY_ANSWER_BYTES,
        }),
      );
    } catch (error) {
      throw error instanceof FetchError
        ? unavailable(`the status registry is not available: ${error.message}`)
        : error;
    }
  }
}

function read<Value>(answer: FetchAnswer, schema: z.ZodType<Value>): Value {
  const refusal = `the status registry answered ${describeAnswer(answer)}`;
  if (answer.status === 400) throw new ApiError(400, 'registry_refused', refusal);
  const result = schema.safeParse(objectIn(answer));
  if (answer.status < 300 && result.success) return result.data;
  const isOutage = answer.status >= 500 || answer.status === 429;
  throw unavailable(isOutage ? refusal : `${refusal}; check SVC_STATUS_REGISTRY_API_URL and SVC_PARTNER_ID`);
}
