import type { RedisClient, RedisConnection } from '@svc-trust/stores';
import type { ListEntries } from './store';

const KEPT_SEC = 90 * 86_400;
// In each of 256 lists, by the start of the record's id. That comes to about 10 MB.
const BATCHES_KEPT = 400;

const RAISE = `
  local before = tonumber(redis.call('GET', KEYS[1]) or 0)
  if tonumber(ARGV[1]) > before then redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2]) end
  return before`;

const batchesKey = (recordId: string): string => `batches:${recordId.slice(0, 2)}`;

/**
 * What has been handed out, noted in Redis because a restore of MongoDB leaves that as it is. The notes are a second
 * line of defence: without them nothing fails, and the operator's restore procedure has to do all the work.
 */
export class AllocationNotes {
  constructor(private readonly redis: RedisConnection | undefined) {}

  /** Returns the count that was noted before. The note never falls. */
  async noteCount(listId: string, allocated: number): Promise<number> {
    return Number(
      (await this.attempt((redis) => redis.eval(RAISE, 1, `allocated:${listId}`, allocated, KEPT_SEC))) ?? 0,
    );
  }

  /** Entries that a record took after it was made, so that a backup can hold the record without them. */
  async noteBatch(recordId: string, { listId, indexes }: ListEntries): Promise<void> {
    const key = batchesKey(recordId);
    await this.attempt((redis) =>
      Promise.all([
        redis.lpush(key, [`${recordId} ${listId}`, ...indexes].join()),
        redis.ltrim(key, 0, BATCHES_KEPT - 1),
        redis.expire(key, KEPT_SEC),
      ]),
    );
  }

  /** Undefined if Redis cannot be read. A full one still can. */
  async batchesOf(recordId: string): Promise<Pick<ListEntries, 'listId' | 'indexes'>[] | undefined> {
    try {
      const notes = (await this.redis?.client.lrange(batchesKey(recordId), 0, -1)) ?? [];
      return notes
        .filter((note) => note.startsWith(`${recordId} `))
        .map((note) => {
          const [listId = '', ...indexes] = note.slice(recordId.length + 1).split(',');
          return { listId, indexes: indexes.map(Number) as ListEntries['indexes'] };
        });
    } catch {
      return undefined;
    }
  }

  private async attempt<Result>(
    command: (redis: RedisClient) => Promise<Result>,
  ): Promise<Result | undefined> {
    return this.redis?.isUp ? command(this.redis.client).catch(() => undefined) : undefined;
  }
}
