import { isObject } from '@svc-trust/crypto';
import type { FetchAnswer } from '@svc-trust/did';

export const MAX_ANSWER_BYTES = 64 * 1024;

/** Undefined for what is not JSON, such as a proxy's error page. */
export function jsonOf({ body }: FetchAnswer): unknown {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

export function describeRefusal(answer: FetchAnswer): string {
  const json = jsonOf(answer);
  const reason = isObject(json) ? (json.detail ?? json.error_description) : undefined;
  return `HTTP ${answer.status}${typeof reason === 'string' ? `: ${reason.slice(0, 1000)}` : ''}`;
}
