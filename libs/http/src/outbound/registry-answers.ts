import type { FetchAnswer } from '@svc-trust/did';
import { isStringArray } from '@svc-trust/encoding';
import { objectIn } from './fetch';

export const MAX_REGISTRY_ANSWER_BYTES = 64 * 1024;

/** Our registry gives a `detail`, a token endpoint an `error_description`, and the Swiss one a `message` and details. */
export function describeAnswer(answer: FetchAnswer): string {
  const { detail, error_description: description, message, additionalDetails: more } = objectIn(answer);
  const reasons = [detail ?? description ?? message, ...(isStringArray(more) ? more : [])];
  const reason = reasons.filter((text) => typeof text === 'string').join('; ');
  return `HTTP ${answer.status}${reason && `: ${reason.slice(0, 1000)}`}`;
}
