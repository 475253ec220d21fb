import type { RedisConnection } from '@svc-trust/stores';
import type { Request, RequestHandler } from 'express';
import ipaddr from 'ipaddr.js';
import { RateLimiterMemory, RateLimiterRedis, RateLimiterRes } from 'rate-limiter-flexible';
import { admissionOf } from './overload/admission';
import { ApiError } from './errors';

type LimitSetting = 'RATE_LIMIT_PER_MINUTE' | 'PUBLIC_READ_RATE_LIMIT_PER_MINUTE';

interface LimitOptions {
  /** The service's, which keeps its counts apart from those of others. */
  name: string;
  settings: Record<LimitSetting, number>;
  redis: RedisConnection | undefined;
}

/** Counts a request under a key, and throws 429 once the key is over its limit. */
export type RateLimit = (key: string) => Promise<void>;

/** Limits with different names count apart. While Redis is away, each replica counts in its own memory. */
export function createRateLimit(context: LimitOptions, name: string, setting: LimitSetting): RateLimit {
  const points = context.settings[setting];
  if (points === 0) return () => Promise.resolve();
  const options = { points, duration: 60, keyPrefix: `rate:${context.name}:${name}` };
  const inMemory = new RateLimiterMemory(options);
  const { redis } = context;
  let shared: RateLimiterRedis | undefined;
  const limiter = (): RateLimiterMemory | RateLimiterRedis =>
    redis?.isUp
      ? (shared ??= new RateLimiterRedis({
          ...options,
          storeClient: redis.client,
          insuranceLimiter: inMemory,
        }))
      : inMemory;
  return async (key) => {
    try {
      await limiter().consume(key);
    } catch (verdict) {
      if (!(verdict instanceof RateLimiterRes)) throw verdict;
      const seconds = String(Math.max(1, Math.ceil(verdict.msBeforeNext / 1000)));
      const detail = `the limit of ${points} requests a minute (${setting}) is used up; try again in ${seconds} s`;
      throw new ApiError(429, 'rate_limited', detail, { 'retry-after': seconds });
    }
  };
}

export function limitByAddress(
  context: LimitOptions,
  name: string,
  setting: LimitSetting = 'RATE_LIMIT_PER_MINUTE',
): RequestHandler {
  if (context.settings[setting] === 0) return (_req, _res, next) => next();
  const limit = createRateLimit(context, name, setting);
  return async (req, _res, next) => {
    const client = clientOf(req);
    admissionOf(req).countFor(req, client);
    await limit(client);
    next();
  };
}

/** One IPv6 customer holds a whole /64, so that is one client. Some proxies append the client's port. */
function clientOf({ ip = '' }: Request): string {
  const bare = /^([\d.]+):\d+$/.exec(ip)?.[1] ?? /^\[(.+)\]/.exec(ip)?.[1] ?? ip;
  if (!bare.includes(':') || !ipaddr.isValid(bare)) return bare.slice(0, 64);
  const address = ipaddr.process(bare);
  return address instanceof ipaddr.IPv6 ? address.parts.slice(0, 4).join(':') : address.toString();
}
