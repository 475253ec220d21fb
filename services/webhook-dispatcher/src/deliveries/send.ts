import { FetchError } from '@svc-trust/did';
import { webhookHeaders } from '@svc-trust/events';
import type { Target } from '../endpoints/endpoints';
import type { Attempt, Delivery } from './store';

export interface Sent {
  attempt: Attempt;
  retryAfter?: string;
}

/** One attempt. The id is the event's, so a receiver can drop repeats. */
export async function send(
  { eventId, body, trace }: Delivery,
  target: Target,
  timeoutMs: number,
): Promise<Sent> {
  const at = new Date();
  const headers = { ...target.headers, ...webhookHeaders({ id: eventId, at, body, trace }, target.secrets) };
  try {
    const answer = await target.fetch(target.url, { method: 'POST', headers, body, maxBytes: 0, timeoutMs });
    return { attempt: { at, status: answer.status, error: null }, retryAfter: answer.headers['retry-after'] };
  } catch (error) {
    if (!(error instanceof FetchError)) throw error;
    // Without the URL, whose path may be a secret of the receiver's.
    return { attempt: { at, status: null, error: error.reason } };
  }
}
