import { isObject, messageOf } from '@svc-trust/crypto';

const TIMEOUT_MS = 40_000;

/** An answer outside 2xx. */
export class ApiRefusal extends Error {
  override readonly name = 'ApiRefusal';
  readonly code: string | undefined;

  constructor(
    request: string,
    readonly status: number,
    readonly body: unknown,
  ) {
    const {
      error,
      detail,
      error_description: description,
    } = isObject(body) ? body : ({} as Record<string, unknown>);
    const reason = detail ?? description;
    super(`${request} answered ${status}${typeof reason === 'string' ? `: ${reason}` : ''}`);
    this.code = typeof error === 'string' ? error : undefined;
  }
}

/** A fetch that does not hang, follows no redirect, and says which URL failed and why. */
export async function send(url: string, init: RequestInit = {}): Promise<Response> {
  try {
    return await fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT_MS), ...init });
  } catch (error) {
    throw new Error(`${url} cannot be reached: ${messageOf((error as Error).cause ?? error)}`, {
      cause: error,
    });
  }
}

/** The answer's JSON, or its text if it is not JSON. Throws an ApiRefusal outside 2xx. */
export async function bodyOf<Body>(answer: Response): Promise<Body> {
  const text = await answer.text();
  const body: unknown = /^application\/json\b(?!l)/.test(answer.headers.get('content-type') ?? '')
    ? JSON.parse(text)
    : text;
  if (!answer.ok) throw new ApiRefusal(answer.url, answer.status, body);
  return body as Body;
}

/** Calls a management or authoring API. */
export class ApiClient {
  constructor(
    private readonly baseUrl: string,
    private readonly bearerToken?: string,
  ) {}

  json<Body>(method: string, path: string, body?: object): Promise<Body> {
    return this.call(method, path, body && { mediaType: 'application/json', text: JSON.stringify(body) });
  }

  async call<Body>(
    method: string,
    path: string,
    content?: { mediaType: string; text: string },
  ): Promise<Body> {
    const headers = {
      ...(this.bearerToken && { authorization: `Bearer ${this.bearerToken}` }),
      ...(content && { 'content-type': content.mediaType }),
    };
    return bodyOf(await send(this.baseUrl + path, { method, headers, body: content?.text }));
  }
}
