import { decodeText, parseJson, quote } from '@svc-trust/crypto';
import type { Request } from 'express';
import type { z } from 'zod';
import { validate } from '../input/validate';
import { ApiError, invalidRequest } from './errors';

const MAX_BODY_BYTES = 1024 * 1024;
export const FORM_MEDIA_TYPE = 'application/x-www-form-urlencoded';

export interface BodyRules {
  mediaTypes: readonly string[];
  maxBytes?: number;
  /** Names the body in errors. */
  what?: string;
}

export function mediaTypeOf(req: Request): string {
  return (req.headers['content-type'] ?? '').split(';', 1)[0]?.trim().toLowerCase() ?? '';
}

/** Handlers read their own body, after authentication, so that a stranger's upload is never held in memory. */
export async function readText(req: Request, rules: BodyRules): Promise<string> {
  const { mediaTypes, maxBytes = MAX_BODY_BYTES, what = 'the body' } = rules;
  const bytes = await readBytes(req, maxBytes, what);
  if (bytes.length === 0) return '';
  if (!mediaTypes.includes(mediaTypeOf(req))) {
    const detail = `Content-Type must be ${mediaTypes.join(' or ')}, not ${quote(req.headers['content-type'])}`;
    throw new ApiError(415, 'unsupported_media_type', detail);
  }
  if ((req.headers['content-encoding'] ?? 'identity') !== 'identity') {
    throw new ApiError(
      415,
      'unsupported_media_type',
      `Content-Encoding is not supported; send ${what} uncompressed`,
    );
  }
  return decodeText(bytes, what);
}

/** An empty body counts as `{}`, so that the error names the fields that are missing. */
export async function readJson<Value>(req: Request, schema: z.ZodType<Value>): Promise<Value> {
  const text = await readText(req, { mediaTypes: ['application/json'] });
  return validate(schema, text.trim() === '' ? {} : parseJson(text, 'the body'), 'the body');
}

export async function readForm(req: Request): Promise<URLSearchParams> {
  return new URLSearchParams((await readText(req, { mediaTypes: [FORM_MEDIA_TYPE] })).trim());
}

function readBytes(req: Request, maxBytes: number, what: string): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const refuse = (): void => {
      // The rest is read and dropped: closing now would cost many clients the answer.
      req.removeAllListeners('data').resume();
      chunks.length = 0;
      const limit = maxBytes === MAX_BODY_BYTES ? `1 MiB (${maxBytes} bytes)` : `${maxBytes} bytes`;
      reject(new ApiError(413, 'payload_too_large', `${what} exceeds the size limit of ${limit}`));
    };
    const cutShort = (): void => {
      if (!req.readableEnded) reject(invalidRequest(`the connection closed before ${what} was complete`));
    };
    if (Number(req.headers['content-length']) > maxBytes) return refuse();
    if (req.destroyed) return cutShort();
    req.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > maxBytes) refuse();
      else chunks.push(chunk);
    });
    req.once('end', () => resolve(Buffer.concat(chunks)));
    req.once('close', cutShort);
  });
}
