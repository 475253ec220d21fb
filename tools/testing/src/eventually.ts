import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

/** Repeats a check until it passes. The limit only keeps a broken test from hanging. */
export async function eventually(check, limitMs = 60_000) {
  for (const deadline = Date.now() + limitMs; ; await sleep(50)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

/** For more requests than a slow machine serves before it sheds them. */
export async function timesAtMost(atOnce, count, make) {
  const results = [];
  let next = 0;
  await times(atOnce, async () => {
    for (let index = next++; index < count; index = next++) results[index] = await make(index);
  });
  return results;
}

export const nowSec = () => Math.floor(Date.now() / 1000);

export const tally = (values) =>
  values.reduce((counts, value) => ({ ...counts, [value]: (counts[value] ?? 0) + 1 }), {});
