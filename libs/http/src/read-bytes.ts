import type { Request } from 'express';
import { type ApiError, invalidRequest, overloaded, tooLarge } from './errors';

export const MAX_BODY_BYTES = 1024 * 1024;

// Beyond this, the oldest unfinished body is evicted, so uploads that stall block nobody.
const MAX_UNFINISHED_BYTES = 16 * 1024 * 1024;
const unfinished = new Set<(refusal: ApiError) => void>();
let unfinishedBytes = 0;

/** One buffer that doubles, and not a list of chunks: each chunk costs 200 bytes of heap, even one of a single byte. */
function append(buffer: Buffer, size: number, chunk: Buffer): Buffer {
  if (size === 0) return chunk;
  const grown =
    size + chunk.length > buffer.length ? Buffer.concat([buffer], 2 * (size + chunk.length)) : buffer;
  chunk.copy(grown, size);
  return grown;
}

export function readBytes(req: Request, maxBytes: number, what: string): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    let buffer: Buffer = Buffer.alloc(0);
    let size = 0;
    const declaredSize = Number(req.headers['content-length']);
    const leave = (): void => {
      if (unfinished.delete(refuse)) unfinishedBytes -= size;
    };
    const refuse = (refusal: ApiError): void => {
      leave();
      // The rest is read and dropped: closing now would cost many clients the answer.
      req.removeAllListeners('data').resume();
      buffer = Buffer.alloc(0);
      reject(refusal);
    };
    const cutShort = (): void => {
      if (!req.readableEnded) refuse(invalidRequest(`the connection closed before ${what} was complete`));
    };
    if (declaredSize > maxBytes) return refuse(tooLarge(what, maxBytes));
    if (req.destroyed) return cutShort();
    req.on('data', (chunk: Buffer) => {
      if (size + chunk.length > maxBytes) return refuse(tooLarge(what, maxBytes));
      buffer = append(buffer, size, chunk);
      size += chunk.length;
      // Most bodies come in one piece, and whatever passes through a Set is costly to collect.
      if (chunk.length === declaredSize) return;
      unfinished.add(refuse);
      unfinishedBytes += chunk.length;
      for (const evict of unfinished) {
        if (unfinishedBytes <= MAX_UNFINISHED_BYTES) break;
        evict(overloaded());
      }
    });
    req.once('end', () => {
      leave();
      resolve(buffer.subarray(0, size));
    });
    req.once('close', cutShort);
  });
}
