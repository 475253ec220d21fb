import { randomBytes, randomUUID } from 'node:crypto';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { topologyOf } from '@svc-trust/events';
import { eventually, expectRefusal, TcpProxy, times, useMockServer, useStack } from '@svc-trust/testing';
import { connect } from 'amqplib';
import { Webhook } from 'standardwebhooks';
import { retryDelayMs } from './backoff';

const ENDPOINTS = '/management/api/webhook-endpoints';
const DELIVERIES = '/management/api/webhook-deliveries';
const stack = useStack();
const server = useMockServer();
const { exchange, queue, deadLetterQueue } = topologyOf(stack.namespace);
let dispatcher, mongodb, connection, channel;

const connected = () =>
  eventually(async () =>
    expect(await dispatcher.operations.get('/health/ready')).toHaveProperty(
      'body.dependencies.rabbitmq',
      'up',
    ),
  );
const restart = (settings) => dispatcher.restart(settings).then(connected);

beforeAll(async () => {
  mongodb = await TcpProxy.to(stack.stores.MONGODB_URL);
  dispatcher = await stack.dispatcher({ MONGODB_URL: mongodb.url });
  await connected();
  connection = await connect(stack.stores.AMQP_URL);
  channel = await connection.createConfirmChannel();
});
afterAll(() => connection.close());
afterEach(() => stack.db.collection('webhook_endpoints').deleteMany({}));

const newEvent = (type = 'verification.completed') => ({
  formatVersion: 1,
  id: randomUUID(),
  body: { type, timestamp: new Date().toISOString(), verification_id: randomUUID(), state: 'SUCCESS' },
  trace: { requestId: 'request-1', traceparent: '00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01' },
});

async function publish(event = newEvent()) {
  channel.publish(exchange, 'any', Buffer.from(JSON.stringify(event)));
  await channel.waitForConfirms();
  return event;
}

/** Registers an endpoint that gives these answers in turn, and the last one from then on. */
async function register(answers = [200], body = {}) {
  const path = `/${randomUUID()}`;
  server.routes.set(path, (_, res) => {
    const answer = answers.length > 1 ? answers.shift() : answers[0];
    if (answer !== 'hang') res.writeHead(...[answer].flat()).end();
  });
  const { id, secret } = (
    await dispatcher.api
      .post(ENDPOINTS)
      .send({ url: server.url + path, ...body })
      .expect(201)
  ).body;
  const deliveries = async () =>
    (await dispatcher.api.get(DELIVERIES).query({ endpoint_id: id })).body.content;
  return {
    id,
    secret,
    answers,
    deliveries,
    received: () => server.requestsTo(path),
    settled: (...states) =>
      eventually(async () => expect((await deliveries()).map(({ state }) => state)).toEqual(states)),
  };
}

test('event_types is set back with null, and a later type goes only where it is named', async () => {
  const [reset, named] = [
    await register([200], { event_types: ['credential.status_changed'] }),
    await register([200], { event_types: ['credential.expiring'] }),
  ];
  const patch = async (body) =>
    (await dispatcher.api.patch(`${ENDPOINTS}/${reset.id}`).send(body)).body.event_types;
  expect([await patch({ enabled: true }), await patch({ event_types: null })]).toEqual([
    ['credential.status_changed'],
    null,
  ]);
  await publish(newEvent('credential.expiring'));
  await named.settled('delivered');
  const event = await publish();
  await reset.settled('delivered');
  expect(reset.received().map(({ body }) => JSON.parse(body))).toEqual([event.body]);
});

test('an event reaches each endpoint that wants it, once, and standardwebhooks verifies it', async () => {
  const [all, other] = [
    await register(),
    await register([200], { event_types: ['credential.status_changed'] }),
  ];
  const event = await publish();
  await publish(event);
  await publish(newEvent('credential.status_changed'));
  await Promise.all([all.settled('delivered', 'delivered'), other.settled('delivered')]);

  const [{ body, headers }, ...repeats] = all
    .received()
    .filter((request) => request.headers['webhook-id'] === event.id);
  expect([new Webhook(all.secret).verify(body, headers), repeats]).toEqual([event.body, []]);
  expect(headers).toMatchObject({
    'content-type': 'application/json',
    traceparent: event.trace.traceparent,
    'x-request-id': 'request-1',
  });
  expect(() => new Webhook(other.secret).verify(body, headers)).toThrow();
  const visible = [
    await stack.db.collection('webhook_endpoints').find().toArray(),
    (await dispatcher.api.get(ENDPOINTS)).body,
    dispatcher.log(),
  ];
  expect(JSON.stringify(visible)).not.toContain(all.secret);
});

test('only 2xx counts; retries keep the id, follow no redirect, and heed Retry-After', async () => {
  const endpoint = await register([[307, { location: '/elsewhere' }], [503, { 'retry-after': '3' }], 204]);
  const { id } = await publish();
  await endpoint.settled('delivered');
  const [first, second, third] = endpoint.received();
  expect([first, second, third].map(({ headers }) => headers['webhook-id'])).toEqual([id, id, id]);
  expect([second.at - first.at >= 1000, third.at - second.at >= 3000]).toEqual([true, true]);
  expect((await endpoint.deliveries())[0].attempts.map(({ status }) => status)).toEqual([307, 503, 204]);
  expect(server.requestsTo('/elsewhere')).toEqual([]);
});

test('the pause doubles from a second to an hour, with jitter', () => {
  const now = Date.parse('2030-01-01T00:00:00Z');
  expect([1, 2, 3, 13, 5000].map((attempt) => retryDelayMs(attempt, undefined, now, 0))).toEqual([
    1000, 2000, 4000, 3_600_000, 3_600_000,
  ]);
  expect(retryDelayMs(1, 'soon', now, 1)).toBe(1250);
  expect(
    ['Tue, 01 Jan 2030 00:01:00 GMT', '999999999'].map((asked) => retryDelayMs(1, asked, now, 0)),
  ).toEqual([60_000, 86_400_000]);
});

test('a delivery fails after three days, is then due for clean-up, and can be replayed', async () => {
  const endpoint = await register([500]);
  await publish();
  await eventually(() => expect(endpoint.received()).not.toEqual([]));
  const collection = stack.db.collection('webhook_deliveries');
  const startedDaysAgo = (days) =>
    collection.updateOne(
      { endpointId: endpoint.id },
      { $set: { startedAt: new Date(Date.now() - days * 86_400_000), dueAt: new Date() } },
    );
  await startedDaysAgo(2.9);
  await eventually(() => expect(endpoint.received().length).toBeGreaterThan(1));
  expect(await dispatcher.metric('svc_webhook_deliveries_pending')).toBe(1);
  expect(await dispatcher.metric('svc_webhook_oldest_pending_age_seconds')).toBeGreaterThan(250_000);
  await startedDaysAgo(3);
  await endpoint.settled('failed');
  const { _id, purgeAt } = await collection.findOne({ endpointId: endpoint.id });
  expect((purgeAt - Date.now()) / 86_400_000).toBeCloseTo(14);
  expect(await collection.indexes()).toContainEqual(
    expect.objectContaining({ key: { purgeAt: 1 }, expireAfterSeconds: 0 }),
  );

  endpoint.answers[0] = 200;
  await dispatcher.api.post(`${DELIVERIES}/${_id}/replay`).expect(202);
  await endpoint.settled('delivered');
});

test("an endpoint's replay sends its pending deliveries now", async () => {
  const endpoint = await register([[503, { 'retry-after': '3600' }]]);
  await times(3, () => publish());
  await eventually(async () =>
    expect((await endpoint.deliveries()).map(({ attempts }) => attempts.length)).toEqual([1, 1, 1]),
  );
  endpoint.answers[0] = 200;
  await dispatcher.api.post(`${ENDPOINTS}/${endpoint.id}/replay`).expect(202, { replayed: 3 });
  await endpoint.settled('delivered', 'delivered', 'delivered');
});

test('a new delivery is stored before it is sent, and as claimed, so that no other replica sends it too', async () => {
  const endpoint = await register(['hang']);
  const changes = stack.db.collection('webhook_deliveries').watch([{ $match: { operationType: 'insert' } }]);
  await changes.tryNext();
  await publish();
  const { fullDocument: stored } = await changes.next();
  await changes.close();
  expect([stored.attemptCount, stored.dueAt - stored.createdAt > 5000]).toEqual([1, true]);
  await eventually(() => expect(endpoint.received()).toHaveLength(1));
  await stack.db.collection('webhook_deliveries').deleteOne({ _id: stored._id });
});

test("the first release's indexes give way, and the log is still read in order from an index", async () => {
  const collection = stack.db.collection('webhook_deliveries');
  await collection.createIndexes([
    { key: { state: 1, endpointId: 1, dueAt: 1 } },
    { key: { startedAt: 1 }, partialFilterExpression: { state: 'pending' } },
    { key: { state: 1, createdAt: -1, _id: 1 } },
    { key: { createdAt: -1, _id: 1 } },
    { key: { purgeAt: 1 }, expireAfterSeconds: 0 },
  ]);
  await restart();
  expect(await collection.indexes()).toHaveLength(6);

  await stack.db.command({ profile: 2 });
  const { content } = (await dispatcher.api.get(DELIVERIES).query({ size: 2 })).body;
  await stack.db.command({ profile: 0 });
  const newest = await collection.find({}, { sort: { createdAt: -1, _id: 1 }, limit: 2 }).toArray();
  expect(content.map(({ id }) => id)).toEqual(newest.map(({ _id }) => _id));
  const read = await stack.db.collection('system.profile').findOne({ 'command.sort.createdAt': -1 });
  expect([read.docsExamined, read.hasSortStage]).toEqual([2, undefined]);
});

test('WEBHOOK_TIMEOUT_SEC ends an attempt', async () => {
  await restart({ WEBHOOK_TIMEOUT_SEC: '1' });
  const endpoint = await register(['hang', 200]);
  await publish();
  await endpoint.settled('delivered');
  expect((await endpoint.deliveries())[0].attempts[0].error).toContain('no answer within 1 s');
  await restart();
});

test('410 disables an endpoint until it is enabled again', async () => {
  const [gone, witness] = [await register([410, 200]), await register()];
  await publish();
  await gone.settled('failed');
  await publish();
  await witness.settled('delivered', 'delivered');
  expect([
    gone.received().length,
    (await dispatcher.api.get(`${ENDPOINTS}/${gone.id}`)).body.enabled,
  ]).toEqual([1, false]);
  expectRefusal(
    await dispatcher.api.post(`${ENDPOINTS}/${gone.id}/replay`),
    400,
    'invalid_request',
    'disabled',
  );
  await dispatcher.api.patch(`${ENDPOINTS}/${gone.id}`).send({ enabled: true }).expect(200);
  await dispatcher.api.post(`${ENDPOINTS}/${gone.id}/replay`).expect(202, { replayed: 1 });
  await gone.settled('delivered');
});

test('a hanging endpoint delays no other, and gets no more once it is deleted', async () => {
  const [hanging, healthy] = [await register(['hang']), await register()];
  await times(100, () => publish());
  await eventually(() => expect(healthy.received()).toHaveLength(100));
  expect(hanging.received().length).toBeLessThan(100);
  await dispatcher.api.delete(`${ENDPOINTS}/${hanging.id}`).expect(204);
  await eventually(async () => expect(await dispatcher.metric('svc_webhook_deliveries_pending')).toBe(0));
  expect(hanging.received().length).toBeLessThan(100);
});

test('after a rotation both secrets verify, until the overlap ends', async () => {
  const endpoint = await register();
  const rotate = async (body) =>
    (await dispatcher.api.post(`${ENDPOINTS}/${endpoint.id}/rotate-secret`).send(body).expect(200)).body
      .secret;
  const verifying = async (...secrets) => {
    const { id } = await publish();
    const { body, headers } = await eventually(
      () => endpoint.received().find((request) => request.headers['webhook-id'] === id) ?? Promise.reject(),
    );
    return Promise.all(
      secrets.map((secret) =>
        Promise.resolve()
          .then(() => Boolean(new Webhook(secret).verify(body, headers)))
          .catch(() => false),
      ),
    );
  };
  const second = await rotate();
  expect(await verifying(endpoint.secret, second)).toEqual([true, true]);
  expect(await verifying(second, await rotate({ overlap_seconds: 0 }))).toEqual([false, true]);
});

test('a message that cannot be read goes to the dead-letter queue, and holds nothing up', async () => {
  const endpoint = await register();
  channel.publish(exchange, 'any', Buffer.from('not JSON'));
  await publish();
  await endpoint.settled('delivered');
  await eventually(async () => expect(await dispatcher.metric('svc_events_dead_letters')).toBe(1));
  const { content, properties } = await channel.get(deadLetterQueue, { noAck: true });
  expect([content.toString(), properties.headers['x-reason']]).toEqual([
    'not JSON',
    'the message is not valid JSON (at line 1, column 1)',
  ]);
});

test('an event is acknowledged only once its deliveries are stored', async () => {
  const endpoint = await register();
  mongodb.cut();
  await publish();
  await eventually(() => expect(dispatcher.log()).toContain('an event cannot be stored yet'));
  const crashed = dispatcher.crash();
  mongodb.restore();
  await crashed;
  await endpoint.settled('delivered');
});

test('an attempt that a crash cut short is made again', async () => {
  const endpoint = await register(['hang', 200]);
  await publish();
  await eventually(() => expect(endpoint.received()).toHaveLength(1));
  await dispatcher.crash();
  await endpoint.settled('delivered');
});

test('a queue that someone deletes is declared again', async () => {
  const endpoint = await register();
  await connected();
  await channel.deleteQueue(queue);
  await eventually(async () => {
    await publish();
    expect(endpoint.received()).not.toEqual([]);
  });
});

test('the target in the settings is trusted, and registered ones must be public https or allowed', async () => {
  const secret = `whsec_${randomBytes(32).toString('base64')}`;
  server.routes.set('/settings', '');
  await restart({
    ALLOW_INSECURE_LOOPBACK: 'false',
    WEBHOOK_ALLOWED_HOSTS: '127.0.0.1',
    WEBHOOK_CALLBACK_URI: `${server.url}/settings`,
    WEBHOOK_SECRET: secret,
    WEBHOOK_API_KEY_HEADER: 'X-Api-Key',
    WEBHOOK_API_KEY_VALUE: 'open sesame',
  });
  const create = (body) => dispatcher.api.post(ENDPOINTS).send(body);
  for (const url of [server.url, 'https://localhost/'])
    expectRefusal(await create({ url }), 400, 'invalid_request', 'WEBHOOK_ALLOWED_HOSTS');
  const url = server.url.replace('localhost', '127.0.0.1');
  expectRefusal(
    await create({ url, event_types: ['other'] }),
    400,
    'invalid_request',
    'verification.completed',
  );
  await create({ url }).expect(201);
  expectRefusal(
    await dispatcher.api.delete(`${ENDPOINTS}/settings`),
    400,
    'invalid_request',
    'WEBHOOK_CALLBACK_URI',
  );

  await publish();
  const [{ body, headers }] = await eventually(() =>
    server.requestsTo('/settings').length > 0 ? server.requestsTo('/settings') : Promise.reject(),
  );
  expect([new Webhook(secret).verify(body, headers).state, headers['x-api-key']]).toEqual([
    'SUCCESS',
    'open sesame',
  ]);
  // A replica from before the setting was added does not take the endpoint away, unless none has had it for long.
  await restart({});
  await dispatcher.api.get(`${ENDPOINTS}/settings`).expect(200);
  await stack.db
    .collection('webhook_endpoints')
    .updateOne({ _id: 'settings' }, { $set: { configuredAt: new Date(0) } });
  await restart({});
  await dispatcher.api.get(`${ENDPOINTS}/settings`).expect(404);
  await expect(restart({ WEBHOOK_CALLBACK_URI: server.url })).rejects.toThrow('WEBHOOK_SECRET: not set');
});

test('a 410 from the earlier WEBHOOK_CALLBACK_URI does not disable its successor', async () => {
  server.routes.set('/earlier', (_, res) => res.writeHead(410).end());
  await restart({
    WEBHOOK_CALLBACK_URI: `${server.url}/earlier`,
    WEBHOOK_SECRET: randomBytes(32).toString('base64'),
  });
  // What a new replica writes while this one still drains.
  await stack.db
    .collection('webhook_endpoints')
    .updateOne({ _id: 'settings' }, { $set: { callbackUriHash: 'new' } });
  const { id } = await publish();
  await eventually(async () =>
    expect((await dispatcher.api.get(DELIVERIES).query({ event_id: id })).body.content).toMatchObject([
      { state: 'pending', attempts: expect.arrayContaining([expect.objectContaining({ status: 410 })]) },
    ]),
  );
  expect((await dispatcher.api.get(`${ENDPOINTS}/settings`)).body.enabled).toBe(true);
});
