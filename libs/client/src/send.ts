import { readAnswer, TIMEOUT_MS } from './api/connection';
import { ApiUnreachable } from './api/errors';

/** A fetch that does not hang, follows no redirect, and says which URL failed and why. */
export async function send(url: string, init: RequestInit = {}): Promise<Response> {
  try {
    return await fetch(url, { redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT_MS), ...init });
  } catch (error) {
    throw new ApiUnreachable(url, error);
  }
}

/** The answer's JSON, or its text if it is not JSON. Throws an ApiRefusal outside 2xx. */
export async function bodyOf<Body>(answer: Response): Promise<Body> {
  const { url, status, headers } = answer;
  const text = await answer.text().catch((error: unknown) => {
    throw new ApiUnreachable(url, error);
  });
  return readAnswer(url, { status, headers: Object.fromEntries(headers), text }) as Body;
}
