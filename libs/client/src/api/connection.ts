import { ApiRefusal, ApiUnreachable } from './errors';

// Longer than the 30 s for which a read may wait.
export const TIMEOUT_MS = 40_000;

export interface HttpRequest {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

export interface HttpAnswer {
  status: number;
  /** By name in lower case. */
  headers: Record<string, string | undefined>;
  text: string;
}

export type Transport = (url: string, request: HttpRequest) => Promise<HttpAnswer>;

export interface OAuthClient {
  tokenUrl: string;
  clientId: string;
  clientSecret: string;
  /** Further fields of the token request, such as `scope` or `audience`. */
  parameters?: Record<string, string>;
}

export interface ClientOptions {
  /** The service's base URL, without /management. */
  url: string;
  /** An API key, or the operator token. */
  apiKey?: string;
  /** Gets access tokens with client credentials, and renews them. */
  oauth?: OAuthClient;
  /** Sends the requests, in place of the global fetch. */
  transport?: Transport;
}

export interface CallOptions {
  /** Such as `Idempotency-Key` or `If-Match`. */
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

interface CallInput {
  body?: unknown;
  /** With it, the body is text and goes out as it is. */
  mediaType?: string;
  /** What a success has, if it is not JSON. */
  answer?: 'text' | 'nothing';
  /** The route answers 202 if the registry does not have the change yet. */
  publishes?: boolean;
  query?: Record<string, string | number | boolean | undefined>;
  options?: CallOptions;
}

export interface Publication {
  /** Whether the registry has the change, so that verifiers see it. If not, it is stored and publishing goes on. */
  published: boolean;
}

export type Call = <Answer>(method: HttpRequest['method'], path: string, input: CallInput) => Promise<Answer>;

/** An id often comes from a browser, and must not lead a call with our key to another path. */
export function path(parts: TemplateStringsArray, ...ids: string[]): string {
  const unusable = ids.findIndex((id) => typeof id !== 'string' || /^\.{0,2}$/.test(id));
  if (unusable >= 0) throw new TypeError(`${JSON.stringify(ids[unusable])} is not an id`);
  return String.raw(parts, ...ids.map(encodeURIComponent));
}

const fetchTransport: Transport = async (url, { signal, ...request }) => {
  const timeout = AbortSignal.timeout(TIMEOUT_MS);
  try {
    const answer = await fetch(url, {
      ...request,
      redirect: 'manual',
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    });
    return { status: answer.status, headers: Object.fromEntries(answer.headers), text: await answer.text() };
  } catch (error) {
    signal?.throwIfAborted();
    // Also a use of the signal after the fetch: one that only AbortSignal.any holds can be collected before it fires.
    throw new ApiUnreachable(url, timeout.aborted ? timeout.reason : error);
  }
};

/** The answer's JSON, or its text if it is not JSON. Throws an ApiRefusal outside 2xx. */
export function readAnswer(url: string, { status, headers, text }: HttpAnswer): unknown {
  let body: unknown = text || undefined;
  try {
    if (text && /^application\/json\b(?!l)/.test(headers['content-type'] ?? '')) body = JSON.parse(text);
  } catch (error) {
    if (status < 300) throw new ApiUnreachable(url, error);
  }
  if (status >= 300) throw new ApiRefusal(url, status, body, headers);
  return body;
}

/** Returns a token other than the refused one. Concurrent calls share one request for it. */
function accessTokens(
  { tokenUrl, clientId, clientSecret, parameters }: OAuthClient,
  transport: Transport,
): (refused?: string) => Promise<string> {
  let held: { token: string; renewAt: number } | undefined;
  let renewal: Promise<string> | undefined;
  const renew = async (): Promise<string> => {
    const form = {
      ...parameters,
      grant_type: 'client_credentials',
      client_id: clientId,
      client_secret: clientSecret,
    };
    const answer = await transport(tokenUrl, {
      method: 'POST',
      headers: { 'content-type': 'application/x-www-form-urlencoded', accept: 'application/json' },
      body: new URLSearchParams(form).toString(),
    });
    const { access_token: token, expires_in: seconds } = Object(readAnswer(tokenUrl, answer)) as Record<
      string,
      unknown
    >;
    if (typeof token !== 'string')
      throw new ApiUnreachable(tokenUrl, new Error('its answer has no access_token'));
    held = { token, renewAt: Date.now() + 0.9 * 1000 * (Number(seconds) || Infinity) };
    return token;
  };
  return async (refused) => {
    if (held && held.token !== refused && Date.now() < held.renewAt) return held.token;
    return (renewal ??= renew().finally(() => (renewal = undefined)));
  };
}

export function connect({ url: baseUrl, apiKey, oauth, transport = fetchTransport }: ClientOptions): Call {
  if (!/^https?:\/\/./.test(baseUrl))
    throw new TypeError(`url: ${JSON.stringify(baseUrl)} is not an http(s) URL`);
  const tokenOtherThan = oauth && accessTokens(oauth, transport);
  return async <Answer>(method: HttpRequest['method'], target: string, input: CallInput): Promise<Answer> => {
    const { body, mediaType, query = {}, options } = input;
    const given = Object.entries(query).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, String(value)]],
    );
    const search = new URLSearchParams(given as [string, string][]).toString();
    const url = `${baseUrl.replace(/\/+$/, '')}${target}${search && `?${search}`}`;
    const send = (token: string | undefined): Promise<HttpAnswer> =>
      transport(url, {
        method,
        headers: {
          ...(token && { authorization: `Bearer ${token}` }),
          ...(body !== undefined && { 'content-type': mediaType ?? 'application/json' }),
          ...options?.headers,
        },
        body: mediaType ? (body as string) : JSON.stringify(body),
        signal: options?.signal,
      });
    const token = tokenOtherThan ? await tokenOtherThan() : apiKey;
    const answer = await send(token);
    // A token can end early, or be older than its subscription. Either refusal comes before any change.
    const isStale =
      answer.status === 401 || (answer.status === 403 && answer.text.includes('insufficient_scope'));
    const final = isStale && tokenOtherThan ? await send(await tokenOtherThan(token)) : answer;
    const result = readAnswer(url, final);
    // A proxy's sign-in page has 200 too, and must not pass for a revocation.
    const kind = typeof result === 'object' ? 'json' : result === undefined ? 'nothing' : 'text';
    if (kind === (input.answer ?? 'json') && !final.headers['content-type']?.includes('html'))
      return (
        input.publishes ? { ...(result as object), published: final.status !== 202 } : result
      ) as Answer;
    throw new ApiUnreachable(
      url,
      new Error(`something else answers there, with ${final.headers['content-type'] ?? 'no body'}`),
    );
  };
}
