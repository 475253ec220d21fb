import { ApiError, notFound, pathId, sendExactly } from '@svc-trust/http';
import { batchedLookups } from '@svc-trust/stores';
import type { RequestHandler } from 'express';
import { LRUCache } from 'lru-cache';
import { type Entry, type EntryKind, etagIndex, type FileField, type PublishedFile } from './entry';
import { listsEtag } from './etags';

const CACHE_BYTES = 8 * 1024 * 1024;

/**
 * A public read. MongoDB is asked for the ETag every time, so every replica sees an upload at once.
 * The content is loaded only if neither the caller nor this replica has that version.
 */
export function serveFile<Stored extends Entry>(
  { collection, noun }: EntryKind<Stored>,
  field: FileField,
  mediaType: string,
): RequestHandler {
  const recent = new LRUCache<string, { etag: string; bytes: Buffer }>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ bytes }) => bytes.length + 256,
  });

  const etagOnly = batchedLookups(collection, '_id', {
    projection: etagIndex(field),
    hint: etagIndex(field),
  });
  const withContent = batchedLookups(collection, '_id', { projection: { [field]: 1 } });
  const read = async (_id: string, lookUp: typeof etagOnly): Promise<PublishedFile> => {
    const entry: Entry | undefined = await lookUp(_id);
    if (!entry) throw notFound(noun, _id);
    const file = entry[field];
    if (!file?.etag)
      throw new ApiError(404, 'not_found', `this file has not been uploaded to the ${noun} ${_id} yet`);
    return file;
  };

  return async (req, res) => {
    const id = pathId(req);
    const { etag } = await read(id, etagOnly);
    const known = req.headers['if-none-match'];
    if (known !== undefined && (known === '*' || listsEtag(known, etag))) {
      res.writeHead(304, { etag, 'cache-control': 'no-cache' }).end();
      return;
    }
    let file = recent.get(id);
    if (file?.etag !== etag) {
      const loaded = await read(id, withContent);
      recent.set(id, (file = { etag: loaded.etag, bytes: Buffer.from(loaded.content) }));
    }
    sendExactly(
      res.setHeader('etag', file.etag).setHeader('cache-control', 'no-cache'),
      mediaType,
      file.bytes,
    );
  };
}
