import { MAX_STATUS_LIST_TOKEN_BYTES, STATUS_LIST_MEDIA_TYPE } from '@svc-trust/credentials';
import { type Fetch, type FetchAnswer, FetchError, type FetchRequest, textOf } from '@svc-trust/did';
import { ApiError, objectIn, unavailable } from '@svc-trust/http';
import * as z from 'zod';
import { describeRefusal, MAX_ANSWER_BYTES } from './registry-answers';
import type { RegistryTokens } from './registry-tokens';
import { statusEntriesUrl, type StatusListValues } from './settings';

const createdEntry = z.object({ id: z.string().regex(/^[\w-]+$/), statusRegistryUrl: z.url() });
const entryVersion = z.object({ iat: z.number().nullable() });

export interface RegistryEntry {
  id: string;
  url: string;
  etag: string | undefined;
}

/** The status authoring API. Its failures are ApiErrors that a management route can pass on. */
export class RegistryClient {
  private readonly entriesUrl: string;
  private nextRenewalOn403 = 0;

  constructor(
    private readonly settings: StatusListValues,
    private readonly tokens: RegistryTokens,
    private readonly fetch: Fetch,
  ) {
    this.entriesUrl = statusEntriesUrl(settings);
  }

  async createEntry(): Promise<RegistryEntry> {
    const answer = await this.call('', { method: 'POST', headers: { accept: 'application/json' } });
    const { id, statusRegistryUrl } = read(answer, createdEntry);
    return { id, url: statusRegistryUrl, etag: answer.headers.etag };
  }

  /** Undefined if the registry has moved on from `etag`, or holds a token with a later iat. */
  async upload(
    id: string,
    token: string,
    etag: string | undefined,
  ): Promise<{ etag: string | undefined } | undefined> {
    const headers = { 'content-type': STATUS_LIST_MEDIA_TYPE, ...(etag && { 'if-match': etag }) };
    const answer = await this.call(id, { method: 'PUT', headers, body: token });
    if (answer.status === 409 || answer.status === 412) return undefined;
    read(answer, z.unknown());
    return { etag: answer.headers.etag };
  }

  async readVersion(id: string): Promise<{ etag: string | undefined; iat: number }> {
    const answer = await this.call(id, { headers: { accept: 'application/json' } });
    return { etag: answer.headers.etag, iat: read(answer, entryVersion).iat ?? 0 };
  }

  /** At the API's address if it is served there too: the public one may not be reachable from inside. */
  async readToken(id: string, publicUrl: string): Promise<string> {
    const request = { headers: { accept: STATUS_LIST_MEDIA_TYPE }, maxBytes: MAX_STATUS_LIST_TOKEN_BYTES };
    const near = await this.fetch(
      `${this.settings.SVC_STATUS_REGISTRY_API_URL}/api/v1/statuslist/${id}.jwt`,
      request,
    );
    return textOf(near.status === 200 ? near : await this.fetch(publicUrl, request), publicUrl).trim();
  }

  /** A token that is older than its subscription gets 403. So does a wrong partner id, which no token fixes. */
  private isWorthANewToken({ status }: FetchAnswer): boolean {
    if (status !== 403) return status === 401;
    if (Date.now() < this.nextRenewalOn403) return false;
    this.nextRenewalOn403 = Date.now() + 30_000;
    return true;
  }

  private async call(path: string, request: Omit<FetchRequest, 'maxBytes'>): Promise<FetchAnswer> {
    const send = (token: string): Promise<FetchAnswer> =>
      this.fetch(this.entriesUrl + path, {
        ...request,
        headers: { ...request.headers, authorization: `Bearer ${token}` },
        maxBytes: MAX_ANSWER_BYTES,
      });
    try {
      const token = await this.tokens.accessToken();
      const answer = await send(token);
      return this.isWorthANewToken(answer) ? await send(await this.tokens.accessToken(token)) : answer;
    } catch (error) {
      throw error instanceof FetchError
        ? unavailable(`the status registry is not available: ${error.message}`)
        : error;
    }
  }
}

function read<Value>(answer: FetchAnswer, schema: z.ZodType<Value>): Value {
  const refusal = `the status registry answered ${describeRefusal(answer)}`;
  if (answer.status === 400) throw new ApiError(400, 'registry_refused', refusal);
  const result = schema.safeParse(objectIn(answer));
  if (answer.status < 300 && result.success) return result.data;
  const isOutage = answer.status >= 500 || answer.status === 429;
  throw unavailable(isOutage ? refusal : `${refusal}; check SVC_STATUS_REGISTRY_API_URL and SVC_PARTNER_ID`);
}
