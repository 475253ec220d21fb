import { StatusList } from '@svc-trust/credentials';
import { pause } from '@svc-trust/service';
import { Binary, type Collection } from 'mongodb';
import { type ListContent, UNPUBLISHED, type WithStatus } from './store';
import type { Uploader } from './uploader';

const ANSWER_WITHIN_MS = 5000;
const RETRY_PAUSE_MS = 250;
const CHANGES_PER_UPLOAD = 2000;
const MAX_ATTEMPTS = 20;

type Change = Required<Pick<WithStatus, '_id' | 'statusEntries' | 'unpublished'>>;

/**
 * Brings stored status changes to the registry. Replicas need no lock; two conditional writes keep the order:
 * changes are folded into the stored list only over the revision that was read before them, and the list is
 * uploaded only over the ETag that was known before it was read. So an older list never replaces a newer one.
 */
export class Publisher {
  private readonly runs = new Map<string, { current: Promise<void>; next?: Promise<void> }>();

  constructor(
    private readonly contents: Collection<ListContent>,
    private readonly records: Collection<WithStatus>,
    private readonly uploader: Uploader,
    private readonly stopping: AbortSignal,
  ) {}

  /** Whether the registry has the record's stored status within five seconds. If not, `catchUp` goes on. */
  async publishInTime({ statusEntries, unpublished }: WithStatus): Promise<boolean> {
    if (!statusEntries || !unpublished) return true;
    const waiting = new AbortController();
    const keepTrying = async (): Promise<boolean> => {
      do {
        if (
          await this.publish(statusEntries.listId).then(
            () => true,
            () => false,
          )
        )
          return true;
        await pause(RETRY_PAUSE_MS, waiting.signal);
      } while (!waiting.signal.aborted && !this.stopping.aborted);
      return false;
    };
    try {
      return await Promise.race([keepTrying(), pause(ANSWER_WITHIN_MS, waiting.signal).then(() => false)]);
    } finally {
      waiting.abort();
    }
  }

  /** Publishes what a crash or an outage left behind, and lists whose signature is getting old. */
  async catchUp(): Promise<void> {
    const [changed, ageing] = await Promise.all([
      this.records.distinct('statusEntries.listId', UNPUBLISHED),
      this.contents.distinct('_id', { signAgainAt: { $lte: new Date() } }),
    ]);
    // One list that fails must not hold up the others.
    const failures: unknown[] = [];
    for (const listId of new Set<string>([...(changed as string[]), ...ageing])) {
      if (!this.stopping.aborted) await this.publish(listId).catch((error: unknown) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
  }

  /** Resolves after a run that began after this call. Calls that arrive during a run share the next one. */
  private publish(listId: string): Promise<void> {
    const run = this.runs.get(listId);
    if (run) return (run.next ??= run.current.catch(() => undefined).then(() => this.publish(listId)));
    const current = this.publishAll(listId).finally(() => this.runs.delete(listId));
    this.runs.set(listId, { current });
    return current;
  }

  private async publishAll(listId: string): Promise<void> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      if (await this.publishOnce(listId)) return;
    }
    throw new Error(`the status list ${listId} keeps being changed by someone else`);
  }

  /** Says whether nothing is left to publish. */
  private async publishOnce(_id: string): Promise<boolean> {
    const content = await this.contents.findOne({ _id });
    if (!content) throw new Error(`the content of the status list ${_id} is missing from the database`);
    const changes = await this.records
      .find<Change>(
        { ...UNPUBLISHED, 'statusEntries.listId': _id },
        { projection: { statusEntries: 1, unpublished: 1 }, limit: CHANGES_PER_UPLOAD },
      )
      .toArray();
    if (changes.length === 0 && content.signAgainAt > new Date()) return true;

    const list = await this.fold(content, changes);
    if (!list) return false;
    const publication = await this.uploader.upload(list, content);
    if (!publication) {
      const { etag, iat } = await this.uploader.registry.readVersion(_id);
      await this.contents.updateOne(
        { _id },
        { $set: { 'published.etag': etag }, $max: { 'published.iat': iat } },
      );
      return false;
    }
    // If the list was given another key in the meantime, it stays due for signing.
    await this.contents.updateOne({ _id, signing: content.signing }, { $set: publication });
    await this.markPublished(changes);
    return changes.length < CHANGES_PER_UPLOAD;
  }

  /** Undefined if another replica folded first: the changes that were read may be out of date then. */
  private async fold(
    { _id, bits, bytes, revision }: ListContent,
    changes: Change[],
  ): Promise<StatusList | undefined> {
    const list = new StatusList(bits, Buffer.from(bytes.value()));
    for (const { statusEntries, unpublished } of changes) {
      for (const index of statusEntries.indexes) list.set(index, unpublished.status);
    }
    const update = { $set: { bytes: new Binary(list.bytes), revision: revision + 1 } };
    return (await this.contents.updateOne({ _id, revision }, update)).matchedCount === 1 ? list : undefined;
  }

  /** A record that changed again in the meantime has another change id, and keeps its mark. */
  private async markPublished(changes: Change[]): Promise<void> {
    await this.records.updateMany(
      {
        _id: { $in: changes.map(({ _id }) => _id) },
        'unpublished.id': { $in: changes.map(({ unpublished }) => unpublished.id) },
      },
      { $unset: { unpublished: true } },
    );
  }
}
