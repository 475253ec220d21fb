import { epochSeconds } from '@svc-trust/crypto';
import { FetchError } from '@svc-trust/did';
import { Webhook } from 'standardwebhooks';
import type { Target } from '../endpoints/endpoints';
import type { Attempt, Delivery } from './store';

export interface Sent {
  attempt: Attempt;
  retryAfter?: string;
}

/** One attempt, signed as Standard Webhooks says. The id is the event's, so a receiver can drop repeats. */
export async function send(
  { eventId, body, trace }: Delivery,
  target: Target,
  timeoutMs: number,
): Promise<Sent> {
  const at = new Date();
  const headers = {
    ...target.headers,
    'content-type': 'application/json',
    'webhook-id': eventId,
    'webhook-timestamp': String(epochSeconds(at)),
    'webhook-signature': target.secrets
      .map((secret) => new Webhook(secret).sign(eventId, at, body))
      .join(' '),
    traceparent: trace.traceparent,
    'x-request-id': trace.requestId,
  };
  try {
    const answer = await target.fetch(target.url, { method: 'POST', headers, body, maxBytes: 0, timeoutMs });
    return { attempt: { at, status: answer.status, error: null }, retryAfter: answer.headers['retry-after'] };
  } catch (error) {
    if (!(error instanceof FetchError)) throw error;
    // Without the URL, whose path may be a secret of the receiver's.
    return { attempt: { at, status: null, error: error.reason } };
  }
}
