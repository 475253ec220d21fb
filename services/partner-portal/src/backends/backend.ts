import { isObject, parseJson } from '@svc-trust/crypto';
import { type Fetch, FetchError } from '@svc-trust/did';
import { ApiError, type Page, unavailable } from '@svc-trust/runtime';

const MAX_ANSWER_BYTES = 8 * 1024 * 1024;

/** Another service's management API. Its failures become errors that a page can show. */
export class Backend {
  constructor(
    private readonly name: string,
    private readonly baseUrl: string,
    private readonly token: string | undefined,
    private readonly fetch: Fetch,
  ) {}

  async call<Answer>(
    method: 'GET' | 'POST' | 'PATCH' | 'DELETE',
    path: string,
    { body, headers }: { body?: object; headers?: Record<string, string> } = {},
  ): Promise<Answer> {
    const answer = await this.fetch(`${this.baseUrl}/management/api${path}`, {
      method,
      headers: {
        ...headers,
        'content-type': 'application/json',
        ...(this.token && { authorization: `Bearer ${this.token}` }),
      },
      body: body && JSON.stringify(body),
      maxBytes: MAX_ANSWER_BYTES,
    }).catch((error: unknown) => {
      throw error instanceof FetchError ? unavailable(`${this.name} is not available`, error) : error;
    });
    const isJson = answer.headers['content-type']?.startsWith('application/json');
    const json = isJson ? parseJson(answer.body.toString(), `the answer of ${this.name}`) : undefined;
    if (answer.status < 300) return json as Answer;
    const detail = isObject(json) ? String(json.detail) : 'no reason given';
    if (isObject(json) && (answer.status === 400 || answer.status === 404))
      throw new ApiError(answer.status, 'refused', detail);
    throw unavailable(`${this.name} is not available`, `HTTP ${answer.status}: ${detail}`);
  }

  async listAll<Item>(path: string, query: Record<string, string> = {}): Promise<Item[]> {
    const items: Item[] = [];
    for (let number = 0; ; number++) {
      const parameters = new URLSearchParams({ ...query, size: '200', page: String(number) });
      const { content, page } = await this.call<Page<Item>>('GET', `${path}?${parameters.toString()}`);
      items.push(...content);
      if (number + 1 >= page.totalPages) return items;
    }
  }
}
