// How stored data changes its format. A release reads every format up to its own, and goes on writing the one that it
// finds. Only `migrate` moves on, and only once no replica of an older release is left, so the two can run side by side.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Collection, Db, Document } from 'mongodb';
import { withDeadlines } from './deadline';
import { FORMAT_VERSION, NewerFormatError } from './format-version';

export const ANNOUNCE_PAUSE_MS = 10_000;
const ANNOUNCEMENT_LASTS_MS = 60_000;

/** What one format changes in one collection. */
export interface Migration {
  to: number;
  collection: string;
  /** An update pipeline. MongoDB applies it to each document atomically, so it loses no write of a running replica. */
  pipeline: Document[];
}

/** One for each owner of data. It is one document, so a replica's start and a migration cannot pass each other. */
interface FormatRecord {
  _id: string;
  formatVersion: 1;
  /** The format that is written. */
  current: number;
  replicas: { id: string; newest: number; until: Date }[];
}

export class DataFormat {
  /** The format in which this replica must write. */
  current = 1;
  private readonly records: Collection<FormatRecord>;
  private readonly replicaId = randomUUID();

  constructor(
    private readonly db: Db,
    private readonly owner: string,
    private readonly newest: number = FORMAT_VERSION,
  ) {
    this.records = withDeadlines(db.collection('data_formats'), db.client);
  }

  get isReadable(): boolean {
    return this.current <= this.newest;
  }

  /** Learns the present format, and throws if it is newer than this release. */
  async read(): Promise<void> {
    this.learn(await this.records.findOne({ _id: this.owner }));
  }

  /** As `read`, and also says that this replica is running, which holds back a migration that it could not follow. */
  async announce(): Promise<void> {
    const own = {
      id: this.replicaId,
      newest: this.newest,
      until: { $add: ['$$NOW', ANNOUNCEMENT_LASTS_MS] },
    };
    const isOtherAlive = {
      $and: [{ $gt: ['$$this.until', '$$NOW'] }, { $ne: ['$$this.id', this.replicaId] }],
    };
    const others = { $filter: { input: { $ifNull: ['$replicas', []] }, cond: isOtherAlive } };
    const record = await this.records.findOneAndUpdate(
      { _id: this.owner },
      [
        {
          $set: {
            formatVersion: 1,
            current: { $ifNull: ['$current', 1] },
            replicas: { $concatArrays: [others, [own]] },
          },
        },
      ],
      { upsert: true, returnDocument: 'after' },
    );
    this.learn(record);
  }

  /** Brings the data to this release's format, and returns how many documents it changed. It can be run again. */
  async migrate(migrations: readonly Migration[], settleMs = 2 * ANNOUNCE_PAUSE_MS): Promise<number> {
    await this.announce();
    if (this.current < this.newest) {
      const isOlderAlive = {
        $and: [{ $gt: ['$$this.until', '$$NOW'] }, { $lt: ['$$this.newest', this.newest] }],
      };
      const { matchedCount } = await this.records.updateOne(
        { _id: this.owner, $expr: { $eq: [{ $filter: { input: '$replicas', cond: isOlderAlive } }, []] } },
        { $max: { current: this.newest } },
      );
      if (matchedCount === 0) {
        throw new Error(
          `a replica that cannot read format ${this.newest} has run within the last minute; finish the upgrade first`,
        );
      }
      this.current = this.newest;
      // Until then, replicas may still write the format before.
      await sleep(settleMs);
    }
    let changed = 0;
    for (const { to, collection, pipeline } of migrations.toSorted((one, other) => one.to - other.to)) {
      // With no deadline: a large collection may take as long as it likes.
      const { modifiedCount } = await this.db
        .collection(collection)
        .updateMany({ formatVersion: { $lt: to } }, [...pipeline, { $set: { formatVersion: to } }]);
      changed += modifiedCount;
    }
    return changed;
  }

  private learn(record: FormatRecord | null): void {
    this.current = record?.current ?? 1;
    if (!this.isReadable)
      throw new NewerFormatError(
        `the data of ${this.owner} in ${this.db.databaseName}`,
        this.current,
        this.newest,
      );
  }
}
