import { DEFAULT_EVENT_TYPES, EVENT_TYPES } from '@svc-trust/events';
import { time } from '@svc-trust/http';
import { fields, keepingNull } from '@svc-trust/validation';
import * as z from 'zod';

export const DEFAULT_OVERLAP_SEC = 86_400;
const MAX_OVERLAP_SEC = 30 * 86_400;

export const ENDPOINTS = '/management/api/webhook-endpoints';
export const ANY_ENDPOINT = {
  id: z.string().describe('A UUID, or "settings" for the endpoint of WEBHOOK_CALLBACK_URI.'),
};

const eventTypes = z.array(z.enum(EVENT_TYPES).meta({ id: 'EventType' })).min(1);

export const newEndpoint = fields({
  url: z
    .string()
    .trim()
    .max(2000)
    .meta({ examples: ['https://shop.example.org/webhooks'] }),
  event_types: eventTypes.optional(),
}).meta({ id: 'NewEndpoint' });

const UNNAMED = `Null is ${DEFAULT_EVENT_TYPES.join(' and ')}. Later types must be named.`;

export const endpointChange = fields({
  enabled: z.boolean().optional(),
  event_types: keepingNull(eventTypes.nullable().optional().describe(UNNAMED)),
}).meta({ id: 'EndpointChange' });

export const secretRotation = fields({
  overlap_seconds: z.int().min(0).max(MAX_OVERLAP_SEC).optional().meta({ default: DEFAULT_OVERLAP_SEC }),
}).meta({ id: 'SecretRotation' });

export const shownEndpoint = z
  .object({
    id: z.string(),
    url: z.string().nullable(),
    event_types: eventTypes.nullable().describe(UNNAMED),
    enabled: z.boolean(),
    created_at: time,
  })
  .meta({ id: 'Endpoint' });

export const endpointWithSecret = shownEndpoint
  .extend({ secret: z.string(), former_secret_valid_until: time.optional() })
  .meta({ id: 'EndpointWithSecret' });
