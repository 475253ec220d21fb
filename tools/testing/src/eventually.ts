import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

/** Repeats a check until it passes. The limit only keeps a broken test from hanging. */
export async function eventually(check, limitMs = 30_000) {
  for (const deadline = Date.now() + limitMs; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

export const nowSec = () => Math.floor(Date.now() / 1000);

export const tally = (values) =>
  values.reduce((counts, value) => ({ ...counts, [value]: (counts[value] ?? 0) + 1 }), {});
