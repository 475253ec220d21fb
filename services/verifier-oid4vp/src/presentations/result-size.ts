import { Refusal } from '@svc-trust/credentials';
import { type JsonObject, showBytes } from '@svc-trust/encoding';
import type { SubmissionContext } from './check-presentation';

export const MAX_RESULT_BYTES = 4 * 1024 * 1024;

/** Unless they are stored in parts, the result and the evidence must fit into one MongoDB document. */
export function checkResultSize(
  results: readonly JsonObject[],
  { isLarge, verifier }: SubmissionContext,
): void {
  const maxBytes = isLarge ? verifier.settings.MAX_SUBMISSION_BYTES : MAX_RESULT_BYTES;
  let bytes = 0;
  for (const claims of results) {
    bytes += Buffer.byteLength(JSON.stringify(claims));
    if (bytes <= maxBytes) continue;
    throw new Refusal(
      'invalid_presentation_submission',
      `the claims, counted for each query or input descriptor, exceed the limit of ${showBytes(maxBytes)}`,
    );
  }
}
