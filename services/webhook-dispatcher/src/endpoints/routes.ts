import { randomBytes, randomUUID } from 'node:crypto';
import { messageOf } from '@svc-trust/encoding';
import { admit, ApiError, findPage, invalidRequest, pageOf, PAGING, pathId, route } from '@svc-trust/http';
import type * as z from 'zod';
import type { Dispatcher } from '../dispatcher';
import { type Endpoint, type Endpoints, SETTINGS_ENDPOINT } from './endpoints';
import {
  ANY_ENDPOINT,
  DEFAULT_OVERLAP_SEC,
  endpointChange,
  ENDPOINTS,
  endpointWithSecret,
  newEndpoint,
  secretRotation,
  shownEndpoint,
} from './schemas';

const ENDPOINT = { description: 'The endpoint', body: shownEndpoint };
const WITH_SECRET = { description: 'The endpoint. Its secret is shown once', body: endpointWithSecret };

const newSecret = (): string => `whsec_${randomBytes(32).toString('base64')}`;
const inSettings = (): ApiError =>
  invalidRequest('this endpoint comes from WEBHOOK_CALLBACK_URI and WEBHOOK_SECRET; change it there');

function showEndpoint(endpoint: Endpoint, endpoints: Endpoints): z.output<typeof shownEndpoint> {
  const { _id, eventTypes, enabled, createdAt } = endpoint;
  return {
    id: _id,
    url: endpoints.targetOf(endpoint)?.url ?? null,
    event_types: eventTypes,
    enabled,
    created_at: createdAt,
  };
}

export const createEndpoint = route(
  {
    id: 'createEndpoint',
    method: 'post',
    path: ENDPOINTS,
    summary: 'Register an endpoint',
    body: newEndpoint,
    answers: { 201: WITH_SECRET },
  },
  async ({ endpoints }: Dispatcher, { body, answer }) => {
    const { url, event_types: types } = await body();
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
    return answer(201, { ...showEndpoint(endpoint, endpoints), secret });
  },
);

export const listEndpoints = route(
  {
    id: 'listEndpoints',
    method: 'get',
    path: ENDPOINTS,
    summary: 'List the endpoints',
    query: PAGING,
    answers: { 200: pageOf(shownEndpoint) },
  },
  async ({ endpoints }: Dispatcher, { query, answer }) =>
    answer(
      200,
      await findPage(await query(), endpoints.collection, {}, (one) => showEndpoint(one, endpoints)),
    ),
);

export const getEndpoint = route(
  {
    id: 'getEndpoint',
    method: 'get',
    path: `${ENDPOINTS}/:id`,
    summary: 'Read an endpoint',
    params: ANY_ENDPOINT,
    answers: { 200: ENDPOINT },
  },
  async ({ endpoints }: Dispatcher, { req, answer }) =>
    answer(200, showEndpoint(await endpoints.get(pathId(req)), endpoints)),
);

export const changeEndpoint = route(
  {
    id: 'changeEndpoint',
    method: 'patch',
    path: `${ENDPOINTS}/:id`,
    summary: 'Switch an endpoint on or off, or change its event types',
    params: ANY_ENDPOINT,
    body: endpointChange,
    answers: { 200: ENDPOINT },
  },
  async ({ endpoints }: Dispatcher, { req, body, answer }) => {
    const { enabled, event_types: types } = await body();
    await endpoints.collection.updateOne({ _id: pathId(req) }, { $set: { enabled, eventTypes: types } });
    return answer(200, showEndpoint(await endpoints.get(pathId(req)), endpoints));
  },
);

export const deleteEndpoint = route(
  {
    id: 'deleteEndpoint',
    method: 'delete',
    path: `${ENDPOINTS}/:id`,
    summary: 'Delete an endpoint',
    params: ANY_ENDPOINT,
    answers: { 204: { description: 'Deleted' } },
  },
  async ({ endpoints }: Dispatcher, { req, answer }) => {
    const { _id } = await endpoints.get(pathId(req));
    if (_id === SETTINGS_ENDPOINT) throw inSettings();
    await endpoints.collection.deleteOne({ _id });
    return answer(204);
  },
);

export const rotateSecret = route(
  {
    id: 'rotateSecret',
    method: 'post',
    path: `${ENDPOINTS}/:id/rotate-secret`,
    summary: 'Make a new secret. For a while, deliveries are signed with both',
    body: secretRotation,
    answers: { 200: WITH_SECRET },
  },
  async ({ endpoints }: Dispatcher, { req, body, answer }) => {
    const { overlap_seconds: overlap = DEFAULT_OVERLAP_SEC } = await body();
    const endpoint = await endpoints.get(pathId(req));
    const before = endpoints.addressOf(endpoint);
    if (!before) throw inSettings();
    const [secret, until] = [newSecret(), new Date(Date.now() + overlap * 1000)];
    const former = { secret: before.secret, until: until.toISOString() };
    const { matchedCount } = await endpoints.collection.updateOne(
      { _id: endpoint._id, address: endpoint.address },
      { $set: { address: endpoints.encrypt(endpoint._id, { url: before.url, secret, former }) } },
    );
    if (matchedCount === 0)
      throw new ApiError(409, 'conflict', 'the secret was rotated by another request just now');
    return answer(200, { ...showEndpoint(endpoint, endpoints), secret, former_secret_valid_until: until });
  },
);
