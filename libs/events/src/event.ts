import { decodeText, parseJson } from '@svc-trust/encoding';
import { time, type Trace, uuid } from '@svc-trust/http';
import type { Attributes } from '@svc-trust/tracing';
import { validate } from '@svc-trust/validation';
import * as z from 'zod';

/** What an endpoint gets if it names no types. It never grows: a receiver may refuse an event that it does not know. */
export const DEFAULT_EVENT_TYPES = ['verification.completed', 'credential.status_changed'] as const;
export const EVENT_TYPES = [...DEFAULT_EVENT_TYPES, 'credential.expiring'] as const;

export const CREDENTIAL_STATUSES = [
  'OFFERED',
  'CANCELLED',
  'READY',
  'ISSUED',
  'SUSPENDED',
  'REVOKED',
] as const;
/** The phases that an offer can move to. It starts as OFFERED. */
export const LATER_PHASES = [
  'IN_PROGRESS',
  'DEFERRED',
  'READY',
  'ISSUED',
  'SUSPENDED',
  'REVOKED',
  'CANCELLED',
  'EXPIRED',
] as const;

/** It holds no personal data. */
export const webhookEvent = z
  .discriminatedUnion('type', [
    z.object({
      type: z.literal('verification.completed'),
      timestamp: time,
      verification_id: uuid,
      state: z.enum(['SUCCESS', 'FAILED']),
    }),
    z.object({
      type: z.literal('credential.status_changed'),
      timestamp: time,
      management_id: uuid,
      status: z.enum(CREDENTIAL_STATUSES),
      phase: z.enum(LATER_PHASES),
    }),
    z.object({
      type: z.literal('credential.expiring'),
      timestamp: time,
      management_id: uuid,
      expires_at: z.string().meta({ format: 'date-time' }),
    }),
  ])
  .meta({ id: 'WebhookEvent' });

export type WebhookEvent = z.output<typeof webhookEvent>;

type Untimed<Of> = Of extends unknown ? Omit<Of, 'timestamp'> : never;
/** What happened. */
export type Change = Untimed<WebhookEvent>;

/** An event as it waits in an outbox and travels through RabbitMQ. `body` is what a webhook delivers. */
export interface Event {
  formatVersion: 1;
  id: string;
  body: { type: string; timestamp: string };
  trace: Trace;
}

const headerValue = z.string().regex(/^[!-~]{1,128}$/);

// Any type passes: the doctor's probe, or the event of a newer issuer or verifier, must not become a dead letter.
const eventSchema = z.object({
  formatVersion: z.literal(1),
  id: z.uuid(),
  body: z.looseObject({ type: z.string(), timestamp: z.iso.datetime() }),
  trace: z.object({ requestId: headerValue, traceparent: headerValue }),
});

export function parseEvent(content: Buffer): Event {
  return validate(eventSchema, parseJson(decodeText(content, 'the message'), 'the message'), 'the message');
}

export const eventAttributes = ({ id, body }: Event): Attributes => ({
  'messaging.system': 'rabbitmq',
  'messaging.message.id': id,
  'messaging.rabbitmq.destination.routing_key': body.type,
});
