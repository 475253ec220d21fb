import { randomUUID } from 'node:crypto';
import { ApiError, findPage, pathId } from '@svc-trust/http';
import type { RequestHandler } from 'express';
import type { Filter, OptionalUnlessRequiredId } from 'mongodb';
import type { Registry } from '../registry';
import { authorize } from '../tokens/authorize';
import { EMPTY_ETAG, type Entry, entryInPath, type EntryKind } from './entry';

export function createEntry<Stored extends Entry>(
  registry: Registry,
  kind: EntryKind<Stored>,
): RequestHandler {
  return async (req, res) => {
    const { partnerId, _id: applicationId } = await authorize(registry, req, kind.api);
    const now = new Date();
    const entry: Entry = {
      _id: randomUUID(),
      formatVersion: 1,
      partnerId,
      revision: 0,
      createdAt: now,
      updatedAt: now,
    };
    const change = { action: `${kind.api}_entry.created`, partnerId, applicationId, subjectId: entry._id };
    await registry.audit.record(res, change, async () => {
      await takeFromQuota(registry, partnerId, kind);
      await kind.collection.insertOne(entry as OptionalUnlessRequiredId<Stored>);
    });
    res.status(kind.createdStatus).set('etag', EMPTY_ETAG).json(kind.address(entry._id));
  };
}

async function takeFromQuota(
  { partners }: Registry,
  partnerId: string,
  { api, quota }: Pick<EntryKind<Entry>, 'api' | 'quota'>,
): Promise<void> {
  const count = `entryCounts.${api}`;
  const { matchedCount } = await partners.updateOne(
    { _id: partnerId, [count]: { $lt: quota.limit } },
    { $inc: { [count]: 1 } },
  );
  if (matchedCount === 0) {
    const detail = `the partner has reached its quota of ${quota.limit} entries; the operator can raise ${quota.setting}`;
    throw new ApiError(400, 'quota_exceeded', detail);
  }
}

/** The operator's listing also works for a deleted partner, whose entries stay. */
export function listEntries<Stored extends Entry>(
  registry: Registry,
  kind: EntryKind<Stored>,
  caller: 'application' | 'operator',
): RequestHandler {
  const projection = { 'file.content': 0, 'witnessFile.content': 0, verified: 0 };
  return async (req, res) => {
    if (caller === 'application') await authorize(registry, req, kind.api);
    const filter = { partnerId: pathId(req, 'partner') } as Filter<Stored>;
    res.json(await findPage(req, kind.collection, filter, (entry) => kind.show(entry), { projection }));
  };
}

export function getEntry<Stored extends Entry>(registry: Registry, kind: EntryKind<Stored>): RequestHandler {
  return async (req, res) => {
    const entry = await entryInPath(kind, req, await authorize(registry, req, kind.api));
    res.set('etag', entry.file?.etag ?? EMPTY_ETAG).json(kind.show(entry));
  };
}
