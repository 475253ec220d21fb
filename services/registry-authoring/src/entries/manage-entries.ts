import { randomUUID } from 'node:crypto';
import { ApiError, type Exchange, findPage, type Page, type Paging, pathId } from '@svc-trust/http';
import type { Request } from 'express';
import type { Filter, OptionalUnlessRequiredId } from 'mongodb';
import type { Registry } from '../registry';
import type { Author } from '../tokens/authorize';
import { EMPTY_ETAG, type Entries, type Entry, entryInPath, WITHOUT_FILES } from './entry';

/** Returns the new entry's id. */
export async function createEntry<Stored extends Entry>(
  registry: Registry,
  entries: Entries<Stored>,
  { res }: Exchange,
  { partnerId, applicationId }: Author,
): Promise<string> {
  const now = new Date();
  const entry: Entry = {
    _id: randomUUID(),
    formatVersion: 1,
    partnerId,
    revision: 0,
    createdAt: now,
    updatedAt: now,
  };
  const change = { action: `${entries.api}_entry.created`, partnerId, applicationId, subjectId: entry._id };
  await registry.audit.record(res, change, async () => {
    await takeFromQuota(registry, partnerId, entries);
    await entries.collection.insertOne(entry as OptionalUnlessRequiredId<Stored>);
  });
  res.set('etag', EMPTY_ETAG);
  return entry._id;
}

async function takeFromQuota(
  { partners }: Registry,
  partnerId: string,
  { api, quota }: Pick<Entries<Entry>, 'api' | 'quota'>,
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

/** It also works for a deleted partner, whose entries stay. The files' contents are not loaded. */
export function findEntries<Stored extends Entry, Item>(
  { collection }: Entries<Stored>,
  req: Request,
  paging: Paging,
  show: (entry: Stored) => Item,
): Promise<Page<Item>> {
  return findPage(paging, collection, { partnerId: pathId(req, 'partner') } as Filter<Stored>, show, {
    projection: WITHOUT_FILES,
  });
}

/** The answer gets the entry's ETag. */
export async function readEntry<Stored extends Entry>(
  entries: Entries<Stored>,
  { req, res }: Exchange,
  author: Author,
): Promise<Stored> {
  const entry = await entryInPath(entries, req, author);
  res.set('etag', entry.file?.etag ?? EMPTY_ETAG);
  return entry;
}
