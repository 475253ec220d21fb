import { ApiError, type Exchange, notFound, pathId, memoryBudgetOf } from '@svc-trust/http';
import { batchedLookups, boundedLookups } from '@svc-trust/stores';
import { LRUCache } from 'lru-cache';
import * as z from 'zod';
import { type Entries, type Entry, etagIndex, type FileField, type PublishedFile } from './entry';
import { listsEtag } from './etags';

const CACHE_BYTES = 8 * 1024 * 1024;

export const IF_NONE_MATCH = { 'If-None-Match': z.string() };
export const UNCHANGED = { description: 'It still has that ETag' };

/** Sets the answer's ETag, and gives the file of the entry in the path. Undefined if the caller has it. */
export type FileReader = (exchange: Exchange) => Promise<Buffer | undefined>;

/**
 * For public reads. MongoDB is asked for the ETag every time, so every replica sees an upload at once.
 * The content is loaded only if neither the caller nor this replica has that version.
 */
export function fileReader<Stored extends Entry>(
  { collection, noun }: Entries<Stored>,
  field: FileField,
): FileReader {
  const recent = new LRUCache<string, { etag: string; bytes: Buffer }>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ bytes }) => bytes.length + 256,
  });

  const etagOnly = batchedLookups(collection, '_id', {
    projection: etagIndex(field),
    hint: etagIndex(field),
  });
  const withContent = boundedLookups(collection, '_id', { [field]: 1 });
  const fileIn = (_id: string, entry: Entry | undefined): PublishedFile => {
    if (!entry) throw notFound(noun, _id);
    const file = entry[field];
    if (!file?.etag)
      throw new ApiError(404, 'not_found', `this file has not been uploaded to the ${noun} ${_id} yet`);
    return file;
  };

  return async ({ req, res }) => {
    const id = pathId(req);
    const { etag } = fileIn(id, await etagOnly(id));
    const known = req.headers['if-none-match'];
    if (known !== undefined && (known === '*' || listsEtag(known, etag))) {
      res.setHeader('etag', etag).setHeader('cache-control', 'no-cache');
      return undefined;
    }
    let file = recent.get(id);
    if (file?.etag !== etag) {
      const loaded = fileIn(id, await withContent(id, memoryBudgetOf(req)));
      recent.set(id, (file = { etag: loaded.etag, bytes: Buffer.from(loaded.content) }));
    }
    res.setHeader('etag', file.etag).setHeader('cache-control', 'no-cache');
    return file.bytes;
  };
}
