import { countMarks, decodeText, FormatError, MAX_DENSE_BYTES, parseJson, quote } from '@svc-trust/encoding';
import { validate } from '@svc-trust/validation';
import type { Request } from 'express';
import type * as z from 'zod';
import { admissionOf } from './overload/admission';
import { ApiError } from './errors';
import { MAX_BODY_BYTES, readBytes } from './read-bytes';

const MAX_FORM_FIELDS = 1000;
const MAX_ESCAPES_IN_LARGE_FORM = 100_000;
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
  await admissionOf(req).waitForMemory(req, bytes.length);
  return decodeText(bytes, what);
}

/** An empty body counts as `{}`, so that the error names the fields that are missing. */
export async function readJson<Value>(req: Request, schema: z.ZodType<Value>): Promise<Value> {
  const text = await readText(req, { mediaTypes: ['application/json'] });
  return validate(schema, text.trim() === '' ? {} : parseJson(text, 'the body'), 'the body');
}

/** A form with files. */
export async function readMultipartForm(req: Request, maxBytes: number): Promise<FormData> {
  const bytes = await readBytes(req, maxBytes, 'the upload');
  await admissionOf(req).waitForMemory(req, bytes.length);
  const body = new Response(new Uint8Array(bytes), {
    headers: { 'content-type': req.get('content-type') ?? '' },
  });
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- it is discouraged for buffering, and the size is bounded
  const form = await body.formData().catch(() => {
    throw new FormatError('the upload is not a well-formed multipart form');
  });
  if ([...form.keys()].length <= MAX_FORM_FIELDS) return form;
  throw new FormatError(`the form exceeds the limit of ${MAX_FORM_FIELDS} fields`);
}

export async function readForm(
  req: Request,
  rules?: Omit<BodyRules, 'mediaTypes'>,
): Promise<URLSearchParams> {
  const text = (await readText(req, { ...rules, mediaTypes: [FORM_MEDIA_TYPE] })).trim();
  // Counted first: each field costs far more memory than its bytes.
  if (text.split('&', MAX_FORM_FIELDS + 1).length > MAX_FORM_FIELDS)
    throw new FormatError(`the form exceeds the limit of ${MAX_FORM_FIELDS} fields`);
  // Decoding joins a value from pieces, one for each escape.
  if (
    text.length > MAX_DENSE_BYTES &&
    countMarks(text, '+%', MAX_ESCAPES_IN_LARGE_FORM) > MAX_ESCAPES_IN_LARGE_FORM
  )
    throw new FormatError(
      `a form of this size exceeds the limit of ${MAX_ESCAPES_IN_LARGE_FORM} escaped characters`,
    );
  return new URLSearchParams(text);
}
