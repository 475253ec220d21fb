import { type WebhookEvent, webhookEvent } from '@svc-trust/events';
import {
  choiceQuery,
  findPage,
  invalidRequest,
  notFound,
  optionalQuery,
  pageOf,
  PAGING,
  pathId,
  route,
  time,
  uuid,
} from '@svc-trust/http';
import type { Request } from 'express';
import * as z from 'zod';
import type { Dispatcher } from '../dispatcher';
import { ANY_ENDPOINT, ENDPOINTS } from '../endpoints/schemas';
import { type Delivery, DELIVERY_STATES, newRound } from './store';

const DELIVERIES = '/management/api/webhook-deliveries';

const deliveryState = z.enum(DELIVERY_STATES).meta({ id: 'DeliveryState' });
const anyId = optionalQuery(z.string(), (chain) => chain.toLowerCase());

const shownDelivery = z
  .object({
    id: uuid,
    endpoint_id: z.string(),
    event_id: uuid,
    event: webhookEvent,
    state: deliveryState,
    attempts: z.array(z.object({ at: time, status: z.int().nullable(), error: z.string().nullable() })),
    next_attempt_at: time.nullable(),
    created_at: time,
  })
  .meta({ id: 'Delivery' });

function showDelivery(delivery: Delivery): z.output<typeof shownDelivery> {
  return {
    id: delivery._id,
    endpoint_id: delivery.endpointId,
    event_id: delivery.eventId,
    event: JSON.parse(delivery.body) as WebhookEvent,
    state: delivery.state,
    attempts: delivery.attempts,
    next_attempt_at: delivery.state === 'pending' ? delivery.dueAt : null,
    created_at: delivery.createdAt,
  };
}

async function deliveryInPath({ deliveries }: Dispatcher, req: Request): Promise<Delivery> {
  const delivery = await deliveries.findOne({ _id: pathId(req) });
  if (!delivery) throw notFound('webhook delivery', pathId(req));
  return delivery;
}

async function checkEnabled({ endpoints }: Dispatcher, id: string): Promise<void> {
  if ((await endpoints.get(id)).enabled) return;
  throw invalidRequest(`the endpoint ${id} is disabled; PATCH it with {"enabled": true} first`);
}

export const listDeliveries = route(
  {
    id: 'listDeliveries',
    method: 'get',
    path: DELIVERIES,
    summary: 'List the deliveries',
    query: {
      endpoint_id: anyId,
      event_id: anyId,
      state: choiceQuery(deliveryState, (name) => name.toLowerCase()),
      ...PAGING,
    },
    answers: { 200: pageOf(shownDelivery) },
  },
  async ({ deliveries }: Dispatcher, { query, answer }) => {
    const given = await query();
    const filter = {
      ...(given.endpoint_id && { endpointId: given.endpoint_id }),
      ...(given.event_id && { eventId: given.event_id }),
      ...(given.state && { state: given.state }),
      // With every state named, the index by state serves the whole log too.
      ...(!given.state && !given.endpoint_id && !given.event_id && { state: { $in: DELIVERY_STATES } }),
    };
    return answer(200, await findPage(given, deliveries, filter, showDelivery));
  },
);

export const getDelivery = route(
  {
    id: 'getDelivery',
    method: 'get',
    path: `${DELIVERIES}/:id`,
    summary: 'Read a delivery and its latest attempts',
    answers: { 200: { description: 'The delivery', body: shownDelivery } },
  },
  async (dispatcher: Dispatcher, { req, answer }) =>
    answer(200, showDelivery(await deliveryInPath(dispatcher, req))),
);

export const replayDelivery = route(
  {
    id: 'replayDelivery',
    method: 'post',
    path: `${DELIVERIES}/:id/replay`,
    summary: 'Send a delivery again',
    answers: { 202: { description: 'Queued', body: shownDelivery } },
  },
  async (dispatcher: Dispatcher, { req, answer }) => {
    const delivery = await deliveryInPath(dispatcher, req);
    await checkEnabled(dispatcher, delivery.endpointId);
    const round = newRound();
    await dispatcher.deliveries.updateOne({ _id: delivery._id }, { $set: round });
    dispatcher.worker.wake(delivery.endpointId);
    return answer(202, showDelivery({ ...delivery, ...round }));
  },
);

export const replayFailed = route(
  {
    id: 'replayFailed',
    method: 'post',
    path: `${ENDPOINTS}/:id/replay`,
    summary: "Send all of an endpoint's failed and pending deliveries now",
    params: ANY_ENDPOINT,
    answers: {
      202: { description: 'Queued', body: z.object({ replayed: z.int() }).meta({ id: 'Replayed' }) },
    },
  },
  async (dispatcher: Dispatcher, { req, answer }) => {
    const endpointId = pathId(req);
    await checkEnabled(dispatcher, endpointId);
    const { modifiedCount } = await dispatcher.deliveries.updateMany(
      { state: { $in: ['failed', 'pending'] }, endpointId },
      { $set: newRound() },
    );
    dispatcher.worker.wake(endpointId);
    return answer(202, { replayed: modifiedCount });
  },
);
