import { Status, type StatusList } from '@svc-trust/credentials';
import { pause } from '@svc-trust/service';
import { Binary, type Collection } from 'mongodb';
import type { KeySuccession } from './key-succession';
import type { Reconciler } from './reconciler';
import { isEtag } from './registry-client';
import {
  entriesOf,
  NEVER,
  type ListContent,
  type ListEntries,
  readContent,
  statusListIn,
  UNPUBLISHED,
  type WithStatus,
} from './store';
import type { Uploader } from './uploader';

const ANSWER_WITHIN_MS = 5000;
const RETRY_PAUSE_MS = 250;
const CHANGES_PER_UPLOAD = 20_000;
const MARKS_PER_WRITE = 1000;
const MAX_ATTEMPTS = 20;
const TOKENS_REMEMBERED = 32;
const SECOND_LOOK_MS = 1500;
const UPLOAD_LEASE_MS = 30_000;
const LEASE_PAUSE_MS = 100;

type Indexes = Pick<ListEntries, 'listId' | 'indexes'>;

/** No more than this is read of a record, because a change in bulk brings many. */
interface Change {
  _id: string;
  statusEntries: Indexes;
  furtherEntries?: Indexes[];
  unpublished: { id: string; status: Status };
}

const CHANGE_FIELDS = {
  statusEntries: { listId: 1, indexes: 1 },
  furtherEntries: { listId: 1, indexes: 1 },
  unpublished: { id: 1, status: 1 },
};

/** What a service has if it publishes in a registry. */
export interface RegistrySide {
  uploader: Uploader;
  keys: KeySuccession;
}

/** A revoked entry stays revoked. */
function fold(content: ListContent, changes: readonly Change[]): StatusList {
  const list = statusListIn(content);
  for (const { statusEntries, furtherEntries = [], unpublished } of changes) {
    for (const { listId, indexes } of [statusEntries, ...furtherEntries])
      for (const index of listId === content._id ? indexes : [])
        if (list.get(index) !== Status.revoked) list.set(index, unpublished.status);
  }
  return list;
}

/**
 * Brings stored status changes to the registry. Replicas need no lock; two conditional writes keep the order:
 * changes are folded into the stored list only over the revision that was read before them, and the list is
 * uploaded only over the ETag that was known before it was read. So an older list never replaces a newer one.
 * A self-hosted list is published by the first of the two writes.
 *
 * A registry without ETags cannot refuse an older list. There, the first write also takes a lease, so that one replica
 * uploads at a time.
 */
export class Publisher {
  private readonly runs = new Map<string, { current: Promise<void>; next?: Promise<void> }>();

  constructor(
    private readonly contents: Collection<ListContent>,
    private readonly records: Collection<WithStatus>,
    private readonly registry: RegistrySide | undefined,
    private readonly reconciler: Reconciler,
    private readonly stopping: AbortSignal,
  ) {}

  /** Whether the registry has the record's stored status within five seconds. If not, `catchUp` goes on. */
  async publishInTime(record: WithStatus): Promise<boolean> {
    const lists = record.unpublished ? entriesOf(record) : [];
    return (await Promise.all(lists.map(({ listId }) => this.publishListInTime(listId)))).every(Boolean);
  }

  /** For a change that is asked for again: a restore may have undone it. A registry that is away has what we last sent. */
  async needsRepeating({ listId, indexes }: ListEntries, status: Status): Promise<boolean> {
    const isCurrent = await Promise.race([
      this.reconciler.reconcile(listId).catch(() => true),
      pause(SECOND_LOOK_MS, this.stopping).then(() => true),
    ]);
    const content = await readContent(this.contents, listId);
    const list = statusListIn(content);
    return (
      !isCurrent || content.signAgainAt <= new Date() || indexes.some((index) => list.get(index) !== status)
    );
  }

  /** Whether the registry has all that is stored for the list within five seconds. */
  async publishListInTime(listId: string): Promise<boolean> {
    const waiting = new AbortController();
    const keepTrying = async (): Promise<boolean> => {
      do {
        if (
          await this.publish(listId).then(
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
    const due = { ...UNPUBLISHED, 'unpublished.waitsUntil': { $not: { $gt: new Date() } } };
    const [changed, further, ageing] = await Promise.all([
      this.records.distinct('statusEntries.listId', due),
      this.records.distinct('furtherEntries.listId', due),
      this.contents.distinct('_id', { signAgainAt: { $lte: new Date() } }),
    ]);
    await this.publishEach(new Set([changed, further, ageing].flat() as string[]));
  }

  /** After a key rotation the old key will leave the DID, and a list that it signed would stop verifying. */
  async moveToOwnKey(): Promise<void> {
    const lists = await this.contents
      .find({ selfHosted: { $exists: false } }, { projection: { signing: 1, published: 1 } })
      .toArray();
    await this.publishEach(
      lists.filter((list) => this.registry?.keys.shouldTakeOver(list)).map(({ _id }) => _id),
    );
  }

  /** False if the service is stopping, and some may be left out. */
  async publishEach(listIds: Iterable<string>): Promise<boolean> {
    // One list that fails must not hold up the others.
    const failures: unknown[] = [];
    for (const listId of listIds) {
      if (!this.stopping.aborted) await this.publish(listId).catch((error: unknown) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
    return !this.stopping.aborted;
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
    const content = await readContent(this.contents, _id);
    const changes = await this.records
      .find<Change>(
        {
          ...UNPUBLISHED,
          $or: [{ 'statusEntries.listId': _id }, { 'furtherEntries.listId': _id }],
          'unpublished.done': { $ne: _id },
        },
        { projection: CHANGE_FIELDS, limit: CHANGES_PER_UPLOAD },
      )
      .toArray();
    const isPublished = await (content.selfHosted
      ? this.store(content, changes)
      : this.upload(content, changes));
    for (let start = 0; isPublished && start < changes.length; start += MARKS_PER_WRITE)
      await this.markPublished(_id, changes.slice(start, start + MARKS_PER_WRITE));
    return isPublished && changes.length < CHANGES_PER_UPLOAD;
  }

  private async store(content: ListContent, changes: readonly Change[]): Promise<boolean> {
    const { _id, revision, signAgainAt } = content;
    if (changes.length === 0 && signAgainAt > new Date()) return true;
    const $set = {
      bytes: new Binary(fold(content, changes).bytes),
      revision: revision + 1,
      signAgainAt: NEVER,
    };
    return (await this.contents.updateOne({ _id, revision }, { $set })).matchedCount === 1;
  }

  private async upload(content: ListContent, changes: readonly Change[]): Promise<boolean> {
    const { _id } = content;
    if (!this.registry)
      throw new Error(
        `the status list ${_id} is in a registry, but the settings name no DID and no registry`,
      );
    const { uploader, keys } = this.registry;
    const isDue = content.signAgainAt <= new Date() || keys.shouldTakeOver(content);
    if (changes.length === 0 && !isDue) return true;
    if (await keys.mustLeaveAlone(content))
      throw new Error(`the status list ${_id} is left to the replicas that have the newer key`);
    if (content.uploadingUntil && content.uploadingUntil > new Date()) {
      await pause(LEASE_PAUSE_MS, this.stopping);
      return false;
    }
    // An upload whose outcome is unknown must be settled before further tokens push it out of `signed`.
    const isUnsettled = content.published.revision !== content.revision;
    if (isUnsettled && !(await this.reconciler.reconcile(_id))) return false;

    const list = fold(content, changes);
    const revision = content.revision + 1;
    const [token, signed] = await uploader.sign(list, content, revision);
    const uploadingUntil = isEtag(content.published.etag)
      ? undefined
      : new Date(Date.now() + UPLOAD_LEASE_MS);
    const folded = await this.contents.updateOne(
      { _id, revision: content.revision },
      {
        $set: { bytes: new Binary(list.bytes), revision, uploadingUntil },
        $push: { signed: { $each: [signed], $slice: -TOKENS_REMEMBERED } },
      },
    );
    // Another replica folded first, so the changes that were read may be out of date.
    if (folded.matchedCount === 0) return false;

    try {
      const publication = await uploader.upload(token, signed, content);
      if (!publication) {
        await this.reconciler.reconcile(_id);
        return false;
      }
      // An earlier upload may still be on its way, and would land on this one. So it is followed by another.
      if (uploadingUntil && isUnsettled) publication.signAgainAt = uploadingUntil;
      // An upload in between does not take the place of that one.
      else if (uploadingUntil && content.signAgainAt > new Date() && content.signAgainAt < uploadingUntil)
        publication.signAgainAt = content.signAgainAt;
      // If the list has changed in the meantime, it stays due for signing.
      await this.contents.updateOne({ _id, revision, signing: content.signing }, { $set: publication });
      return true;
    } finally {
      if (uploadingUntil)
        await this.contents.updateOne({ _id, uploadingUntil }, { $unset: { uploadingUntil: true } });
    }
  }

  /** A record that changed again in the meantime has another change id, and keeps its mark. */
  private async markPublished(listId: string, changes: readonly Change[]): Promise<void> {
    const lists = { $concatArrays: [['$statusEntries.listId'], { $ifNull: ['$furtherEntries.listId', []] }] };
    const done = { $setUnion: [{ $ifNull: ['$unpublished.done', []] }, [listId]] };
    const rest = { $mergeObjects: ['$unpublished', { done }] };
    await this.records.updateMany(
      {
        _id: { $in: changes.map(({ _id }) => _id) },
        'unpublished.id': { $in: changes.map(({ unpublished }) => unpublished.id) },
      },
      [{ $set: { unpublished: { $cond: [{ $setIsSubset: [lists, done] }, '$$REMOVE', rest] } } }],
    );
  }
}
