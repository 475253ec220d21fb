const FIRST_DELAY_MS = 1000;
const MAX_DELAY_MS = 3_600_000;
const MAX_RETRY_AFTER_MS = 86_400_000;
const JITTER = 0.25;

/** The pause after a failed attempt: doubling from a second to an hour, or longer if the endpoint asks. */
export function retryDelayMs(
  attemptCount: number,
  retryAfter: string | undefined,
  now: number,
  random: number,
): number {
  const backoff = Math.min(FIRST_DELAY_MS * 2 ** (attemptCount - 1), MAX_DELAY_MS) * (1 + JITTER * random);
  const asked = /^\d+$/.test(retryAfter ?? '')
    ? Number(retryAfter) * 1000
    : Date.parse(retryAfter ?? '') - now;
  return Math.max(backoff, Math.min(asked || 0, MAX_RETRY_AFTER_MS));
}
