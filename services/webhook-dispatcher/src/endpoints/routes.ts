import { randomBytes, randomUUID } from 'node:crypto';
import { messageOf } from '@svc-trust/encoding';
import { EVENT_TYPES } from '@svc-trust/events';
import { admit, ApiError, findPage, invalidRequest, pathId, readJson } from '@svc-trust/http';
import { fields } from '@svc-trust/validation';
import type { RequestHandler } from 'express';
import * as z from 'zod';
import type { Dispatcher } from '../dispatcher';
import { type Endpoint, type Endpoints, SETTINGS_ENDPOINT } from './endpoints';

const DAY_SEC = 86_400;

const eventTypes = z.array(z.enum(EVENT_TYPES)).min(1);
const newEndpoint = fields({ url: z.string().trim().max(2000), event_types: eventTypes.optional() });
const endpointChange = fields({ enabled: z.boolean().optional(), event_types: eventTypes.optional() });
const rotation = fields({
  overlap_seconds: z
    .int()
    .min(0)
    .max(30 * DAY_SEC)
    .optional(),
});

const newSecret = (): string => `whsec_${randomBytes(32).toString('base64')}`;
const inSettings = (): ApiError =>
  invalidRequest('this endpoint comes from WEBHOOK_CALLBACK_URI and WEBHOOK_SECRET; change it there');

function showEndpoint(endpoint: Endpoint, endpoints: Endpoints): object {
  const { _id, eventTypes: types, enabled, createdAt } = endpoint;
  return {
    id: _id,
    url: endpoints.targetOf(endpoint)?.url ?? null,
    event_types: types,
    enabled,
    created_at: createdAt,
  };
}

export function createEndpoint({ endpoints }: Dispatcher): RequestHandler {
  return async (req, res) => {
    const { url, event_types: types } = await readJson(req, newEndpoint);
    try {
      admit(url, endpoints.policy);
    } catch (error) {
      throw invalidRequest(`url: ${messageOf(error)}`);
    }
    const [_id, secret] = [randomUUID(), newSecret()];
    const address = endpoints.encrypt(_id, { url, secret });
    const endpoint: Endpoint = {
      _id,
      formatVersion: 1,
      address,
      eventTypes: types ?? null,
      enabled: true,
      createdAt: new Date(),
    };
    await endpoints.collection.insertOne(endpoint);
    res.status(201).json({ ...showEndpoint(endpoint, endpoints), secret });
  };
}

export function listEndpoints({ endpoints }: Dispatcher): RequestHandler {
  return async (req, res) => {
    res.json(await findPage(req, endpoints.collection, {}, (endpoint) => showEndpoint(endpoint, endpoints)));
  };
}

export function getEndpoint({ endpoints }: Dispatcher): RequestHandler {
  return async (req, res) => {
    res.json(showEndpoint(await endpoints.get(pathId(req)), endpoints));
  };
}

export function changeEndpoint({ endpoints }: Dispatcher): RequestHandler {
  return async (req, res) => {
    const { enabled, event_types: types } = await readJson(req, endpointChange);
    await endpoints.collection.updateOne({ _id: pathId(req) }, { $set: { enabled, eventTypes: types } });
    res.json(showEndpoint(await endpoints.get(pathId(req)), endpoints));
  };
}

export function deleteEndpoint({ endpoints }: Dispatcher): RequestHandler {
  return async (req, res) => {
    const { _id } = await endpoints.get(pathId(req));
    if (_id === SETTINGS_ENDPOINT) throw inSettings();
    await endpoints.collection.deleteOne({ _id });
    res.status(204).end();
  };
}

export function rotateSecret({ endpoints }: Dispatcher): RequestHandler {
  return async (req, res) => {
    const { overlap_seconds: overlap = DAY_SEC } = await readJson(req, rotation);
    const endpoint = await endpoints.get(pathId(req));
    const before = endpoints.addressOf(endpoint);
    if (!before) throw inSettings();
    const secret = newSecret();
    const former = { secret: before.secret, until: new Date(Date.now() + overlap * 1000).toISOString() };
    const { matchedCount } = await endpoints.collection.updateOne(
      { _id: endpoint._id, address: endpoint.address },
      { $set: { address: endpoints.encrypt(endpoint._id, { url: before.url, secret, former }) } },
    );
    if (matchedCount === 0)
      throw new ApiError(409, 'conflict', 'the secret was rotated by another request just now');
    res.json({ ...showEndpoint(endpoint, endpoints), secret, former_secret_valid_until: former.until });
  };
}
