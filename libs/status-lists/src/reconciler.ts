import { setTimeout as sleep } from 'node:timers/promises';
import { readStatusListToken, Status, type StatusList } from '@svc-trust/credentials';
import { sha256 } from '@svc-trust/crypto';
import type { Logger } from '@svc-trust/service';
import { Binary, type Collection } from 'mongodb';
import type { AllocationNotes } from './allocation-notes';
import type { RegistryClient } from './registry-client';
import { type List, type ListContent, NOT_CLOSED_FOR_GOOD, readContent, statusListIn } from './store';

// Replicas of commit 3dcc6f4 note an upload only after it.
const LATE_NOTE_MS = 500;
const LISTS_AT_ONCE = 8;

/** Takes over every mark that `ours` lacks. Says whether there was one. */
function merge(ours: StatusList, theirs: StatusList): boolean {
  const before = Buffer.from(ours.bytes);
  for (let index = 0; index < Math.min(ours.length, theirs.length); index++) {
    const status = theirs.get(index);
    if (status !== Status.valid && ours.get(index) !== Status.revoked) ours.set(index, status);
  }
  return !before.equals(ours.bytes);
}

/**
 * Notices that the database or the registry has been restored. If the database has, the list may have handed out
 * entries that it no longer knows of, so it is closed, and the registry's revocations and suspensions are kept.
 */
export class Reconciler {
  constructor(
    private readonly lists: Collection<List>,
    private readonly contents: Collection<ListContent>,
    private readonly registry: RegistryClient | undefined,
    private readonly notes: AllocationNotes,
    private readonly log: Logger,
  ) {}

  /** Open lists come first, because offers depend on them. */
  async checkAll(stopping: AbortSignal): Promise<void> {
    const lists = await this.lists
      .find({}, { projection: { closed: 1, allocated: 1 }, sort: { createdAt: -1 } })
      .toArray();
    const open = lists.filter(({ closed }) => !closed);
    await Promise.all(open.map(({ _id, allocated }) => this.confirmAllocation(_id, allocated, allocated)));
    const queue = [...open, ...lists.filter(({ closed }) => closed)];
    const failures: unknown[] = [];
    const work = async (): Promise<void> => {
      for (let list = queue.shift(); list && !stopping.aborted; list = queue.shift())
        await this.reconcile(list._id).catch((error: unknown) => failures.push(error));
    };
    await Promise.all(Array.from({ length: LISTS_AT_ONCE }, work));
    if (failures.length > 0) throw failures[0];
  }

  /** True if the registry holds the copy that we know of. Otherwise we learn of its copy, and the list must be read again. */
  async reconcile(_id: string): Promise<boolean> {
    const { registry } = this;
    if (!registry) return true;
    const known = await readContent(this.contents, _id);
    if (known.selfHosted) return true;
    const entry = { id: _id, url: known.url, etag: known.published.etag };
    const copy = await registry.readCopy(entry);
    const { etag, iat } = copy;
    const { url, published } = await readContent(this.contents, _id);
    if (etag === published.etag) return true;
    const token = iat === 0 ? undefined : await copy.token();
    const content = await readContent(this.contents, _id);
    const own = token && content.signed?.find(({ hash }) => hash === sha256(token));
    const unchanged = { _id, 'published.etag': published.etag };
    if (own && own.revision >= (published.revision ?? 0)) {
      const { hash: _hash, ...signed } = own;
      await this.contents.updateOne(unchanged, {
        $set: { published: { etag, ...signed, iat: Math.max(iat, own.iat) } },
      });
      return false;
    }

    const list = statusListIn(content);
    if (token && !own) {
      await sleep(LATE_NOTE_MS);
      const [version, later] = [await registry.readCopy(entry), await readContent(this.contents, _id)];
      if (version.etag !== etag || later.published.etag !== published.etag) return false;
      // The registry has checked the signature, whose key may have left the DID since. A forged mark could only deny.
      const lacksMarks = iat >= published.iat && merge(list, readStatusListToken(token, url).list());
      if (lacksMarks || (content.signed && iat >= published.iat))
        await this.close(_id, 'the registry holds a newer copy');
    }
    await this.contents.updateOne(
      { ...unchanged, revision: content.revision },
      {
        $set: {
          bytes: new Binary(list.bytes),
          revision: content.revision + 1,
          'published.etag': etag,
          signAgainAt: new Date(),
        },
        $max: { 'published.iat': iat },
      },
    );
    return false;
  }

  /** Notes that the list's count has gone from `from` to `to`. False if those entries were handed out before. */
  async confirmAllocation(_id: string, from: number, to: number): Promise<boolean> {
    const noted = await this.notes.noteCount(_id, to);
    if (noted <= from) return true;
    // A higher note may be that of a later allocation, by another replica. Then the list has got as far.
    if (noted > to && (await this.lists.findOne({ _id, allocated: { $gte: noted } }))) return true;
    await this.close(_id, `it had handed out ${noted} entries`);
    return false;
  }

  private async close(_id: string, evidence: string): Promise<void> {
    const { modifiedCount } = await this.lists.updateOne(
      { _id, ...NOT_CLOSED_FOR_GOOD },
      { $set: { closed: 'restored' } },
    );
    if (modifiedCount > 0)
      this.log.warn(`a status list is closed, because its data has been restored: ${evidence}`, {
        list: _id,
      });
  }
}
