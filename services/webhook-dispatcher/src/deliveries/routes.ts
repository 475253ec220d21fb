import { findPage, invalidRequest, notFound, optionalQuery, pathId, readParameters } from '@svc-trust/http';
import type { Request, RequestHandler } from 'express';
import type { Dispatcher } from '../dispatcher';
import { type Delivery, DELIVERY_STATES, newRound } from './store';

const filters = [
  optionalQuery('endpoint_id').toLowerCase(),
  optionalQuery('event_id').toLowerCase(),
  optionalQuery('state')
    .toLowerCase()
    .isIn([...DELIVERY_STATES])
    .withMessage(`must be one of ${DELIVERY_STATES.join(', ')}`),
];

function showDelivery(delivery: Delivery): object {
  return {
    id: delivery._id,
    endpoint_id: delivery.endpointId,
    event_id: delivery.eventId,
    event: JSON.parse(delivery.body) as unknown,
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

export function listDeliveries({ deliveries }: Dispatcher): RequestHandler {
  return async (req, res) => {
    const given = await readParameters<{
      endpoint_id?: string;
      event_id?: string;
      state?: Delivery['state'];
    }>(req, filters);
    const filter = {
      ...(given.endpoint_id && { endpointId: given.endpoint_id }),
      ...(given.event_id && { eventId: given.event_id }),
      ...(given.state && { state: given.state }),
    };
    res.json(await findPage(req, deliveries, filter, showDelivery));
  };
}

export function getDelivery(dispatcher: Dispatcher): RequestHandler {
  return async (req, res) => {
    res.json(showDelivery(await deliveryInPath(dispatcher, req)));
  };
}

export function replayDelivery(dispatcher: Dispatcher): RequestHandler {
  return async (req, res) => {
    const delivery = await deliveryInPath(dispatcher, req);
    await checkEnabled(dispatcher, delivery.endpointId);
    const round = newRound();
    await dispatcher.deliveries.updateOne({ _id: delivery._id }, { $set: round });
    dispatcher.worker.wake(delivery.endpointId);
    res.status(202).json(showDelivery({ ...delivery, ...round }));
  };
}

/** Replays every failed delivery of an endpoint. */
export function replayFailed(dispatcher: Dispatcher): RequestHandler {
  return async (req, res) => {
    const endpointId = pathId(req);
    await checkEnabled(dispatcher, endpointId);
    const { modifiedCount } = await dispatcher.deliveries.updateMany(
      { state: 'failed', endpointId },
      { $set: newRound() },
    );
    dispatcher.worker.wake(endpointId);
    res.status(202).json({ replayed: modifiedCount });
  };
}
