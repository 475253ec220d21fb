import { decodeText, parseJson } from '@svc-trust/encoding';
import type { Trace } from '@svc-trust/http';
import { validate } from '@svc-trust/validation';
import * as z from 'zod';

export const EVENT_TYPES = ['verification.completed', 'credential.status_changed'] as const;

/** What happened. It holds no personal data. */
export type Change =
  | { type: 'verification.completed'; verification_id: string; state: string }
  | { type: 'credential.status_changed'; management_id: string; status: string; phase: string };

/** An event as it waits in an outbox and travels through RabbitMQ. `body` is what a webhook delivers. */
export interface Event {
  formatVersion: 1;
  id: string;
  body: { type: string; timestamp: string };
  trace: Trace;
}

const headerValue = z.string().regex(/^[!-~]{1,128}$/);

// Any type passes, so that a dispatcher delivers the events of a newer issuer or verifier.
const eventSchema = z.object({
  formatVersion: z.literal(1),
  id: z.uuid(),
  body: z.looseObject({ type: z.string(), timestamp: z.iso.datetime() }),
  trace: z.object({ requestId: headerValue, traceparent: headerValue }),
});

export function parseEvent(content: Buffer): Event {
  return validate(eventSchema, parseJson(decodeText(content, 'the message'), 'the message'), 'the message');
}
