import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { withDeadline } from './deadline';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

/** The fake time at which an operation that never ends is given up. */
async function givenUpAfter(lastAnswer) {
  const start = performance.now();
  const outcome = withDeadline(new Promise(() => undefined), () => lastAnswer(start)).catch(
    () => performance.now() - start,
  );
  await jest.advanceTimersByTimeAsync(60_000);
  return outcome;
}

test('a silent database is given up well within five seconds', async () => {
  expect(await givenUpAfter(() => 0)).toBeCloseTo(3500, -1);
});

test('a database that answers others is waited for, from its last answer and up to a limit', async () => {
  expect(await givenUpAfter((start) => Math.min(performance.now(), start + 6000))).toBeCloseTo(9500, -1);
  expect(await givenUpAfter(() => performance.now())).toBeCloseTo(20_000, -1);
});
