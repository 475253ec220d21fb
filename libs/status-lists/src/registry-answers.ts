import type { FetchAnswer } from '@svc-trust/did';
import { objectIn } from '@svc-trust/http';

export const MAX_ANSWER_BYTES = 64 * 1024;

export function describeRefusal(answer: FetchAnswer): string {
  const json = objectIn(answer);
  const reason = json.detail ?? json.error_description;
  return `HTTP ${answer.status}${typeof reason === 'string' ? `: ${reason.slice(0, 1000)}` : ''}`;
}
