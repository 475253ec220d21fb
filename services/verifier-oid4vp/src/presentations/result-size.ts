import { Refusal } from '@svc-trust/credentials';
import type { JsonObject } from '@svc-trust/encoding';

const MAX_RESULT_BYTES = 4 * 1024 * 1024;

/** The result and the evidence must fit into one MongoDB document. */
export function checkResultSize(results: readonly JsonObject[]): void {
  let bytes = 0;
  for (const claims of results) {
    bytes += Buffer.byteLength(JSON.stringify(claims));
    if (bytes <= MAX_RESULT_BYTES) continue;
    throw new Refusal(
      'invalid_presentation_submission',
      'the claims, counted for each query or input descriptor, exceed the limit of 4 MiB',
    );
  }
}
