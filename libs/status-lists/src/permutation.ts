import { createHmac } from 'node:crypto';

const ROUNDS = 10;

/**
 * Maps a counter to an index, one to one on 0 to size - 1. Without the key, an index says nothing of when it
 * was handed out. It is a Feistel network over HMAC; a result past the list's end is fed in again, which keeps
 * the bijection and takes fewer than four passes on average, whatever the counter.
 */
export function permutation(size: number, key: string): (counter: number) => number {
  const halfBits = Math.max(1, Math.ceil((32 - Math.clz32(size - 1)) / 2));
  const mask = (1 << halfBits) - 1;
  // The largest list has only 5,120 inputs to the round function.
  const known = new Array<number | undefined>(ROUNDS << halfBits);
  const noise = (round: number, half: number): number =>
    (known[(round << halfBits) | half] ??=
      createHmac('sha256', key).update(`${round}:${half}`).digest().readUInt16BE() & mask);

  return (counter) => {
    if (!Number.isInteger(counter) || counter < 0 || counter >= size) {
      throw new RangeError(`${counter} is not a position in a list of ${size}`);
    }
    let value = counter;
    do {
      let [left, right] = [value >> halfBits, value & mask];
      for (let round = 0; round < ROUNDS; round++) [left, right] = [right, left ^ noise(round, right)];
      value = (left << halfBits) | right;
    } while (value >= size);
    return value;
  };
}
