export const DAY_MS = 86_400_000;

export function epochSeconds(time: Date): number {
  return Math.floor(time.getTime() / 1000);
}

/** To go behind a complaint about a time. As seconds, these numbers would be after the year 5000. */
export const millisecondsHint = (time: unknown): string =>
  typeof time === 'number' && time > 1e11 && time < 1e14
    ? '; it seems to be in milliseconds, not seconds'
    : '';

/** Shows a NumericDate in a message, even one that no calendar holds. */
export function showEpoch(seconds: number): string {
  const time = new Date(seconds * 1000);
  return Number.isNaN(time.getTime()) ? String(seconds) : isoSeconds(time);
}

export function isoSeconds(time: Date): string {
  return time.toISOString().replace(/\.\d+Z$/, 'Z');
}
