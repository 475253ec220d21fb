import { canonicalJson, sha256 } from '@svc-trust/crypto';
import { unquote } from '@svc-trust/encoding';
import type { Request } from 'express';
import * as z from 'zod';
import { ApiError, invalidRequest } from './errors';

const MAX_KEY_LENGTH = 255;

export const IDEMPOTENCY_HEADER = {
  'Idempotency-Key': z
    .string()
    .max(MAX_KEY_LENGTH)
    .describe('A retry with the same key gets the first answer. With another body it gets 422.'),
};

/** What recognises a retry: the hashes of the `Idempotency-Key` header and of the body. Undefined without a key. */
export function identifyRequest(
  req: Request,
  body: object,
): { keyHash: string; requestHash: string } | undefined {
  const header = req.get('idempotency-key');
  if (header === undefined) return undefined;
  const key = unquote(header);
  if (key === '' || key.length > MAX_KEY_LENGTH)
    throw invalidRequest(`Idempotency-Key: must have 1 to ${MAX_KEY_LENGTH} characters`);
  // Salted with the key, because this hash can outlive the personal data that it covers.
  return { keyHash: sha256(key), requestHash: sha256(`${key} ${canonicalJson(body)}`) };
}

export function checkSameRequest(earlierHash: string | undefined, requestHash: string): void {
  if (earlierHash === requestHash) return;
  throw new ApiError(
    422,
    'idempotency_key_reused',
    'Idempotency-Key: it was used for a request with another body',
  );
}
