// The services behind a site, which it calls with the typed client.
import { ApiRefusal, ApiUnreachable, type Transport } from '@svc-trust/client';
import { type Fetch, FetchError } from '@svc-trust/did';
import { ApiError, unavailable } from '@svc-trust/http';

const MAX_ANSWER_BYTES = 8 * 1024 * 1024;

/** Sends a client's calls with the service's limits on time and size. */
export function transportOver(fetch: Fetch): Transport {
  return async (url, { method, headers, body }) => {
    const answer = await fetch(url, { method, headers, body, maxBytes: MAX_ANSWER_BYTES });
    return { status: answer.status, headers: answer.headers, text: answer.body.toString() };
  };
}

/** Another service's failures become errors that a page can show. */
export function answerOf(name: string): <Answer>(call: Promise<Answer>) => Promise<Answer> {
  return (call) =>
    call.catch((error: unknown) => {
      if (error instanceof ApiRefusal && error.detail && [400, 404, 409].includes(error.status))
        throw new ApiError(error.status, error.code ?? 'refused', error.detail);
      const isTheirs = [ApiRefusal, ApiUnreachable, FetchError].some((kind) => error instanceof kind);
      throw isTheirs ? unavailable(`${name} is not available`, error) : error;
    });
}

export function ignoreStatus(status: number): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof ApiError && error.status === status) return undefined;
    throw error;
  };
}
