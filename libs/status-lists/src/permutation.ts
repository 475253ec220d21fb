import { createHmac } from 'node:crypto';

const ROUNDS = 10;

/**
 * Maps a counter to an index, one to one on 0 to size - 1. Without the key, an index says nothing of when it
 * was handed out. It is a Feistel network over HMAC; a result past the list's end is fed in again, which keeps
 * the bijection and takes fewer than four passes on average, whatever the counter.
 */
export function permute(counter: number, size: number, key: string): number {
  if (!Number.isInteger(counter) || counter < 0 || counter >= size) {
    throw new RangeError(`${counter} is not a position in a list of ${size}`);
  }
  const halfBits = Math.max(1, Math.ceil((32 - Math.clz32(size - 1)) / 2));
  const mask = (1 << halfBits) - 1;
  let value = counter;
  do {
    let [left, right] = [value >> halfBits, value & mask];
    for (let round = 0; round < ROUNDS; round++) {
      const noise = createHmac('sha256', key).update(`${round}:${right}`).digest().readUInt16BE() & mask;
      [left, right] = [right, left ^ noise];
    }
    value = (left << halfBits) | right;
  } while (value >= size);
  return value;
}
