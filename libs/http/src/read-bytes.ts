import type { Request } from 'express';
import { admissionOf } from './overload/admission';
import { type ApiError, invalidRequest, tooLarge } from './errors';

export const MAX_BODY_BYTES = 1024 * 1024;

/** One buffer that doubles, and not a list of chunks: each chunk costs 200 bytes of heap, even one of a single byte. */
function append(buffer: Buffer, size: number, chunk: Buffer): Buffer {
  if (size === 0) return chunk;
  const grown =
    size + chunk.length > buffer.length ? Buffer.concat([buffer], 2 * (size + chunk.length)) : buffer;
  chunk.copy(grown, size);
  return grown;
}

export function readBytes(req: Request, maxBytes: number, what: string): Promise<Buffer> {
  const admission = admissionOf(req);
  return new Promise((resolve, reject) => {
    let buffer: Buffer = Buffer.alloc(0);
    let size = 0;
    const refuse = (refusal: ApiError): void => {
      admission.leaveLine(req);
      // The rest is read and dropped: closing now would cost many clients the answer.
      req.off('data', take).off('end', finish).resume();
      buffer = Buffer.alloc(0);
      reject(refusal);
    };
    const take = (chunk: Buffer): void => {
      if (size + chunk.length > maxBytes) return refuse(tooLarge(what, maxBytes));
      buffer = append(buffer, size, chunk);
      size += chunk.length;
      admission.hold(req, size);
    };
    const finish = (): void => {
      admission.leaveLine(req);
      resolve(buffer.subarray(0, size));
    };
    const cutShort = (): void => {
      if (!req.readableEnded) refuse(invalidRequest(`the connection closed before ${what} was complete`));
    };
    if (Number(req.headers['content-length']) > maxBytes) return refuse(tooLarge(what, maxBytes));
    if (req.destroyed) return cutShort();
    admission.waitForBody(req, refuse);
    req.on('data', take).once('end', finish).once('close', cutShort);
  });
}
