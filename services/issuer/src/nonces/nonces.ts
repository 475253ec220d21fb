import { randomToken, sha256 } from '@svc-trust/crypto';
import { unavailable } from '@svc-trust/http';
import type { RedisClient, RedisConnection } from '@svc-trust/stores';

export type NoncePurpose = 'proof' | 'dpop';

const NONCE_TTL_SEC = 300;
const NONCE = /^[\w-]{22}$/;

/** A nonce exists until it is used, so losing Redis voids nonces and revives none. */
export class Nonces {
  constructor(private readonly redis: RedisConnection) {}

  async create(purpose: NoncePurpose): Promise<string> {
    const nonce = randomToken(16);
    await this.call((redis) => redis.set(`nonce:${purpose}:${nonce}`, 1, 'EX', NONCE_TTL_SEC));
    return nonce;
  }

  /** True exactly once for each nonce. */
  async use(purpose: NoncePurpose, nonce: unknown): Promise<boolean> {
    if (typeof nonce !== 'string' || !NONCE.test(nonce)) return false;
    return (await this.call((redis) => redis.del(`nonce:${purpose}:${nonce}`))) === 1;
  }

  async isFresh(purpose: NoncePurpose, nonce: string): Promise<boolean> {
    return NONCE.test(nonce) && (await this.call((redis) => redis.exists(`nonce:${purpose}:${nonce}`))) === 1;
  }

  /** For the id of a proof that has no nonce. It is remembered for as long as the proof could pass. */
  async isFirstUse(id: string, seconds: number): Promise<boolean> {
    return (await this.call((redis) => redis.set(`used:${sha256(id)}`, 1, 'EX', seconds, 'NX'))) !== null;
  }

  private async call<Result>(command: (redis: RedisClient) => Promise<Result>): Promise<Result> {
    try {
      return await command(this.redis.client);
    } catch (error) {
      throw unavailable('the nonce store (Redis) is not available', error);
    }
  }
}
