import type { Fetch, FetchRequest } from '@svc-trust/did';

const MAX_ANSWER_BYTES = 1024 * 1024;

export type WebFetch = (
  url: string,
  init: { method: string; headers: Headers | Record<string, string>; body?: unknown },
) => Promise<Response>;

/** For libraries that take a `fetch` of the web's kind, so that their requests go the same way as ours. */
export function asWebFetch(fetch: Fetch, timeoutMs: number): WebFetch {
  return async (url, init) => {
    const request = new Request(url, init as RequestInit);
    const { status, headers, body } = await fetch(url, {
      method: request.method as FetchRequest['method'],
      headers: Object.fromEntries(request.headers),
      body: request.body ? await request.text() : undefined,
      maxBytes: MAX_ANSWER_BYTES,
      timeoutMs,
    });
    return new Response(body.length > 0 ? body : null, {
      status,
      headers: headers as Record<string, string>,
    });
  };
}
