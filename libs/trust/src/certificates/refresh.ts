const MIN_PAUSE_MS = 1000;
const RETRY_MS = 5000;

/** When to read a list or a CRL again. Towards its end that is more often, because its successor may come late. */
export function nextRefresh(now: number, intervalMs: number, usableUntil: number | 'failed'): number {
  const pause = usableUntil === 'failed' ? RETRY_MS : (usableUntil - now) / 2;
  return now + Math.min(intervalMs, Math.max(MIN_PAUSE_MS, pause));
}
