import { expect, jest, test } from '@jest/globals';
import { testRun } from '@svc-trust/testing';
import { RedisConnection } from './redis';

test('a command that Redis does not answer is given up well within five seconds', async () => {
  const redis = new RedisConnection([testRun().stores.REDIS_URL], { STORE_NAMESPACE: 'deadline-test' });
  await redis.probe();
  jest.useFakeTimers({ doNotFake: ['setImmediate', 'nextTick', 'performance', 'Date'] });
  try {
    let failure;
    // It waits for ever on a list that nobody fills.
    redis.client.blpop('empty', 0).catch((error) => (failure = error));
    await new Promise(setImmediate);
    await jest.advanceTimersByTimeAsync(2000);
    expect(failure).toBeUndefined();
    await jest.advanceTimersByTimeAsync(1500);
    expect(failure).toBeDefined();
  } finally {
    jest.useRealTimers();
    redis.close();
  }
});
