import { messageOf } from '@svc-trust/encoding';
import { createRedisClient, type RedisClient, type RedisSettings } from './redis-clients';

export type { RedisClient };

// Enough keys to reach every shard of a usual Cluster.
const CLUSTER_PROBES = 16;

/** Redis, in whichever form REDIS_URL turns out to name. It may be away at the start. */
export class RedisConnection {
  private created: RedisClient | undefined;
  private takesWrites = false;
  private connectionError: unknown;

  constructor(
    private readonly urls: readonly string[],
    private readonly settings: RedisSettings,
  ) {}

  /** Throws until a server has answered once. */
  get client(): RedisClient {
    if (!this.created) throw new Error('it has not been reached yet');
    return this.created;
  }

  get isUp(): boolean {
    return this.takesWrites && this.created?.status === 'ready';
  }

  /** Throws the cause unless a write succeeds. A replica and a full server take connections too. */
  async probe(): Promise<void> {
    try {
      const client = this.created ?? (await this.connect());
      const keys = Array.from(
        { length: client.isCluster ? CLUSTER_PROBES : 1 },
        (_, index) => `probe:${index}`,
      );
      await Promise.all(keys.map((key) => client.set(key, 1, 'EX', 5)));
      this.takesWrites = true;
    } catch (error) {
      this.takesWrites = false;
      throw new Error(messageOf(this.connectionError ?? error), { cause: error });
    }
  }

  close(): void {
    this.created?.disconnect();
  }

  private async connect(): Promise<RedisClient> {
    const client = (this.created = await createRedisClient(this.urls, this.settings));
    client.on('error', (error: unknown) => (this.connectionError = error));
    client.on('ready', () => (this.connectionError = undefined));
    // From here on, the client reconnects by itself.
    await client.connect();
    return client;
  }
}
