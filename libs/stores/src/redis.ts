import { messageOf } from '@svc-trust/encoding';
import { Redis } from 'ioredis';
import type { Logger } from 'winston';

// An outage must show as 503 within 5 s, and a stall of a second on a busy node must not.
const TIMEOUT_MS = 3000;

/** Commands fail at once while Redis is away, and are never sent again: a nonce must not be used twice. */
export async function connectRedis(
  url: string,
  namespace: string,
  log: Logger,
  onError?: (error: Error) => void,
): Promise<Redis> {
  const redis = new Redis(url, {
    keyPrefix: `${namespace}:`,
    lazyConnect: true,
    enableAutoPipelining: true,
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    autoResendUnfulfilledCommands: false,
    connectTimeout: TIMEOUT_MS,
    commandTimeout: TIMEOUT_MS,
    // A frozen server is dropped, so that not every request has to wait for the time-out.
    socketTimeout: TIMEOUT_MS,
    retryStrategy: (attempt) => Math.min(100 * attempt, 1000),
    // After a failover the old primary is a replica.
    reconnectOnError: ({ message }) => message.startsWith('READONLY'),
  });
  let reported = false;
  redis.on('error', (error) => {
    onError?.(error);
    if (!reported) log.warn('Redis at REDIS_URL is not available; reconnecting', { error: messageOf(error) });
    reported = true;
  });
  redis.on('ready', () => {
    if (reported) log.info('Redis is back');
    reported = false;
  });
  // A failed first attempt is logged above and retried in the background.
  await redis.connect().catch(() => undefined);
  return redis;
}
