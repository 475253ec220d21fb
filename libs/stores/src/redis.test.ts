import { expect, jest, test } from '@jest/globals';
import { testRun } from '@svc-trust/testing';
import winston from 'winston';
import { connectRedis } from './redis';

test('a command that Redis does not answer is given up well within five seconds', async () => {
  const log = winston.createLogger({ silent: true });
  const redis = await connectRedis(testRun().stores.REDIS_URL, 'deadline-test', log);
  jest.useFakeTimers({ doNotFake: ['setImmediate', 'nextTick', 'performance', 'Date'] });
  try {
    let failure;
    // It waits for ever on a list that nobody fills.
    redis.blpop('empty', 0).catch((error) => (failure = error));
    await new Promise(setImmediate);
    await jest.advanceTimersByTimeAsync(2000);
    expect(failure).toBeUndefined();
    await jest.advanceTimersByTimeAsync(1500);
    expect(failure).toBeDefined();
  } finally {
    jest.useRealTimers();
    redis.disconnect();
  }
});
