import { setTimeout as sleep } from 'node:timers/promises';
import { ApiRefusal, ApiUnreachable } from './errors';

const MAX_TRIES = 10;

const isTransient = (error: unknown): boolean =>
  error instanceof ApiUnreachable ||
  (error instanceof ApiRefusal && [429, 502, 503, 504].includes(error.status));

/** Outlasts a restart or a short overload. It is for a read, or a call with an `Idempotency-Key`. */
export async function withRetries<Result>(
  call: () => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await call();
    } catch (error) {
      if (!isTransient(error) || tries === MAX_TRIES) throw error;
      const seconds = (error instanceof ApiRefusal && error.retryAfterSeconds) || 1;
      await sleep(seconds * 1000, undefined, { signal });
    }
  }
}
