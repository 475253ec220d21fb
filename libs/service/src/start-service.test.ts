import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { connect } from 'node:net';
import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setImmediate as turn, setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, test } from '@jest/globals';
import { exportPublicJwk, signJwt } from '@svc-trust/crypto';
import {
  allowBrowsers,
  authenticateManagement,
  createHttpApp,
  limitByAddress,
  managementRule,
  managementSettings,
  readJson,
} from '@svc-trust/http';
import { commonSettings, defineSettings } from '@svc-trust/settings';
import { openCollection } from '@svc-trust/stores';
import {
  eventually,
  expectRefusal,
  newSigner,
  nowSec,
  SAVED_FORMS,
  TcpProxy,
  useMockServer,
  useStack,
} from '@svc-trust/testing';
import { fields } from '@svc-trust/validation';
import supertest from 'supertest';
import { Client } from 'undici';
import * as z from 'zod';
import { startService } from './index';

const stack = useStack();
const provider = useMockServer();
const running = [];
const held = [];
afterEach(() => Promise.all(running.splice(0).map((service) => service.stop())));

const sample = {
  name: 'sample',
  dataOwner: 'sample',
  schema: defineSettings({ ...commonSettings, ...managementSettings }, [managementRule]),
  create: async (context) => {
    const notes = await openCollection(await context.openDatabase(), 'notes');
    return createHttpApp(context, (app) => {
      app.all('/wallet', allowBrowsers(context), limitByAddress(context, 'wallet'), (_req, res) =>
        res.json({}),
      );
      app.post('/echo', async (req, res) => res.json(await readJson(req, fields({ text: z.unknown() }))));
      app.get('/notes/:id', async (_req, res) => res.json(await notes.find().toArray()));
      app.put('/notes/:id', async (_req, res) =>
        res.json({ ...(await notes.insertOne({})), concern: notes.writeConcern, reads: notes.readConcern }),
      );
      app.get('/redis', async (_req, res) => res.json(await context.redis.client.ping()));
      app.get('/held', (_req, res) => held.push(res));
      app.get('/bug', () => Promise.reject(new Error('an inner secret')));
      app.use('/management', authenticateManagement(context));
      app.all('/management/it', (_req, res) => res.json({}));
    });
  },
};

async function start(settings = {}, kind = sample) {
  const lines = [];
  const log = new Writable({
    write: (chunk, _encoding, done) =>
      done(
        void lines.push(
          ...String(chunk)
            .trim()
            .split('\n')
            .map((line) => JSON.parse(line)),
        ),
      ),
  });
  const service = await startService(
    kind,
    { ...stack.settings, PORT: '0', OPERATIONS_PORT: '0', LISTEN_ADDRESS: '127.0.0.1', ...settings },
    log,
  );
  running.push(service);
  const at = (port) => supertest(`http://127.0.0.1:${port}`);
  return { ...service, lines, api: at(service.port), operations: at(service.operationsPort) };
}

describe('requests', () => {
  test('bad input gets an ApiErrorDto that names its cause', async () => {
    const { api } = await start();
    const post = (body, type = 'application/json') => api.post('/echo').type(type).send(body);
    expectRefusal(await post('{"text": '), 400, 'invalid_request', 'not valid JSON');
    expectRefusal(
      await post(`{"text": ${'['.repeat(32)}${']'.repeat(32)}}`),
      400,
      'invalid_request',
      'nesting limit of 32',
    );
    expectRefusal(await post('text=a', 'form'), 415, 'unsupported_media_type', 'must be application/json');
    expectRefusal(await post(`{"text": "${'a'.repeat(2 ** 20)}"}`), 413, 'payload_too_large', '1 MiB');
    expectRefusal(await api.get('/notes/%E0%A4%A'), 400, 'invalid_request', 'decode');
    expectRefusal(await api.get('/nothing'), 404, 'not_found', '/nothing');
    expectRefusal(await api.delete('/notes/1'), 405, 'method_not_allowed', 'GET, PUT');
  });

  test.each([
    [{ 'content-length': 2 ** 30 }, 10],
    [{ 'transfer-encoding': 'chunked' }, 2 ** 20 + 1],
  ])('a body that is too large (%j) is refused before it has ended', async (headers, bytes) => {
    const { port } = await start();
    const upload = httpRequest({ port, host: '127.0.0.1', path: '/echo', method: 'POST', headers });
    upload.write(Buffer.alloc(bytes));
    expect((await new Promise((resolve) => upload.on('response', resolve))).statusCode).toBe(413);
    upload.destroy();
  });

  test('a trailing slash, a charset and any saved form of the body are accepted', async () => {
    const { port } = await start();
    for (const save of Object.values(SAVED_FORMS)) {
      const answer = await fetch(`http://127.0.0.1:${port}/echo/`, {
        method: 'POST',
        headers: { 'content-type': 'Application/JSON; charset=UTF-8' },
        body: save('{\n"text": "Zoë"\n}'),
      });
      expect(await answer.json()).toEqual({ text: 'Zoë' });
    }
  });

  test('a bug is a 500 that gives nothing away, and is logged under the request id', async () => {
    const { api, lines } = await start();
    const answer = await api.get('/bug');
    expectRefusal(answer, 500, 'server_error', answer.headers['x-request-id']);
    expect(answer.text).not.toContain('secret');
    await turn();
    expect(lines).toContainEqual(
      expect.objectContaining({
        level: 'error',
        error: expect.stringContaining('an inner secret'),
        requestId: answer.headers['x-request-id'],
      }),
    );
  });

  test('logs and metrics carry the trace and the route, and never the URL', async () => {
    const { api, operations, lines } = await start();
    const traceId = '4bf92f3577b34da6a3ce929d0e0e4736';
    await api
      .get('/notes/private-id?code=private-code')
      .set({ traceparent: `00-${traceId}-00f067aa0ba902b7-01`, 'x-request-id': 'mine' });
    const line = {
      service: 'sample',
      route: '/notes/:id',
      status: 200,
      requestId: 'mine',
      traceparent: expect.stringMatching(`^00-${traceId}-\\w{16}-01$`),
    };
    await eventually(() => expect(lines).toContainEqual(expect.objectContaining(line)));
    const { text } = await operations.get('/metrics');
    expect(text).toMatch(/svc_http_request_duration_seconds_count{.*route="\/notes\/:id".*} 1/);
    expect(JSON.stringify(lines) + text).not.toContain('private');
    await api.get('/metrics').expect(404);
  });

  test('CORS is for wallet routes and the listed origins', async () => {
    const origin = async (call) =>
      (await call.set('origin', 'https://a.example')).headers['access-control-allow-origin'];
    const { api } = await start();
    expect([await origin(api.options('/wallet')), await origin(api.get('/management/it'))]).toEqual([
      '*',
      undefined,
    ]);
    expect(
      await origin((await start({ CORS_ALLOWED_ORIGINS: 'https://a.example/' })).api.get('/wallet')),
    ).toBe('https://a.example');
    expect(
      await origin((await start({ CORS_ALLOWED_ORIGINS: 'https://b.example' })).api.get('/wallet')),
    ).toBeUndefined();
  });
});

describe('rate limits', () => {
  const from = async ({ api }, address) => (await api.get('/wallet').set('x-forwarded-for', address)).status;

  test('replicas count together, for each client behind the trusted proxy', async () => {
    const settings = { RATE_LIMIT_PER_MINUTE: '2', TRUST_PROXY: '1' };
    const [one, other] = [await start(settings), await start(settings)];
    expect([
      await from(one, '192.0.2.1'),
      await from(other, '192.0.2.1'),
      await from(one, '192.0.2.2'),
    ]).toEqual([200, 200, 200]);
    const refused = await one.api.get('/wallet').set('x-forwarded-for', '192.0.2.9, 192.0.2.1');
    expectRefusal(refused, 429, 'rate_limited', 'RATE_LIMIT_PER_MINUTE');
    expect(Number(refused.headers['retry-after'])).toBeGreaterThan(0);
    expect([
      await from(one, '2001:db8::1'),
      await from(one, '2001:db8::2'),
      await from(one, '2001:db8::3'),
    ]).toEqual([200, 200, 429]);
  });

  test.each(['cut', 'freeze'])(
    'when Redis goes (%s), a replica counts in memory and stays ready',
    async (fail) => {
      const redis = await TcpProxy.to(stack.stores.REDIS_URL);
      const service = await start({ RATE_LIMIT_PER_MINUTE: '2', REDIS_URL: redis.url });
      redis[fail]();
      // No proxy is trusted, so the header picks no address.
      expect([
        await from(service, '192.0.2.3'),
        await from(service, '192.0.2.4'),
        await from(service, '192.0.2.5'),
      ]).toEqual([200, 200, 429]);
      await service.operations
        .get('/health/ready')
        .expect(200, { status: 'ready', dependencies: { redis: 'down', mongodb: 'up' } });
      redis.restore();
      await eventually(async () =>
        expect(await service.operations.get('/health/ready')).toHaveProperty('body.dependencies.redis', 'up'),
      );
    },
  );
});

describe('management auth', () => {
  test('api-key takes any of its keys, and bearer in any case', async () => {
    const { api } = await start({
      MANAGEMENT_AUTH: 'api-key',
      MANAGEMENT_API_KEYS: 'the-first-key-0123, the-second-key-0123',
    });
    await api.get('/management/it').set('authorization', 'bEARER the-second-key-0123').expect(200);
    expectRefusal(await api.get('/management/it').expect('www-authenticate', 'Bearer'), 401, 'unauthorized');
    expectRefusal(
      await api.get('/management/it').set('authorization', 'Bearer the-first-key-012'),
      401,
      'invalid_token',
    );
    await api.get('/MANAGEMENT/it').expect(404);
  });

  test('oauth checks signature, issuer, audience and times', async () => {
    const key = newSigner();
    const { api } = await start({
      MANAGEMENT_AUTH: 'oauth',
      MANAGEMENT_OAUTH_ISSUER: 'idp',
      MANAGEMENT_OAUTH_AUDIENCE: 'us',
      MANAGEMENT_OAUTH_JWKS_URL: `${provider.url}/jwks`,
    });
    const call = async (claims, signer = key, header = {}) =>
      api
        .get('/management/it')
        .auth(
          await signJwt(
            { kid: 'one', ...header },
            { iss: 'idp', aud: 'us', exp: nowSec() + 60, ...claims },
            signer,
          ),
          { type: 'bearer' },
        );
    expectRefusal(await call({}), 503, 'temporarily_unavailable', 'MANAGEMENT_OAUTH_JWKS_URL');

    provider.routes.set(
      '/jwks',
      JSON.stringify({ keys: [{ ...exportPublicJwk(key.publicKey), kid: 'one' }] }),
    );
    expect((await call({ nbf: nowSec() + 30 })).status).toBe(200);
    const bad = [
      [{ iss: 'other' }],
      [{ aud: 'other' }],
      [{ exp: nowSec() - 1 }],
      [{ exp: undefined }],
      [{ nbf: nowSec() + 200 }],
      [{ iat: nowSec() + 200 }],
      [{}, newSigner()],
      [{}, key, { kid: 'two' }],
      [{}, key, { alg: 'none' }],
      [{}, key, { alg: 'HS256' }],
    ];
    for (const change of bad) expectRefusal(await call(...change), 401, 'invalid_token');
    for (const cnf of [{ jkt: 'a' }, { 'x5t#S256': 'a' }])
      expectRefusal(await call({ cnf }), 401, 'invalid_token', 'bound to a key');
  });

  test('a read key allows only GET, and each change is logged with the key that made it', async () => {
    const [writing, reading] = ['the-first-key-0123', 'the-reading-key-0123'];
    const { api, lines } = await start({
      MANAGEMENT_AUTH: 'api-key',
      MANAGEMENT_API_KEYS: writing,
      MANAGEMENT_READ_API_KEYS: reading,
    });
    const call = (method, key) => api[method]('/management/it').auth(key, { type: 'bearer' });
    await call('get', reading).expect(200);
    for (const method of ['post', 'put', 'patch', 'delete'])
      expectRefusal(await call(method, reading), 403, 'insufficient_scope', 'only GET');
    await call('post', writing).expect(200);
    await turn();
    const key = createHash('sha256').update(writing).digest('hex').slice(0, 8);
    expect(lines.filter(({ message }) => message === 'change')).toMatchObject([
      { actor: { type: 'api-key', key }, method: 'POST', path: '/management/it' },
    ]);
    expect(JSON.stringify(lines)).not.toContain(writing);
  });

  async function startWithOAuth(settings) {
    const key = newSigner();
    provider.routes.set('/keys', JSON.stringify({ keys: [exportPublicJwk(key.publicKey)] }));
    const { api, lines } = await start({
      MANAGEMENT_AUTH: 'oauth',
      MANAGEMENT_OAUTH_ISSUER: 'idp',
      MANAGEMENT_OAUTH_AUDIENCE: 'us',
      MANAGEMENT_OAUTH_JWKS_URL: `${provider.url}/keys`,
      ...settings,
    });
    /** The statuses of a read and of a change. */
    const rightsOf = async (claims) => {
      const token = await signJwt(
        {},
        { iss: 'idp', aud: 'us', exp: nowSec() + 60, sub: 'billing', ...claims },
        key,
      );
      const call = async (method) =>
        (await api[method]('/management/it').auth(token, { type: 'bearer' })).status;
      return [await call('get'), await call('post')];
    };
    return { rightsOf, lines };
  }

  test.each([
    ['scope', (values) => ({ scope: values.join(' ') })],
    ['roles', (values) => ({ roles: values })],
    ['realm_access.roles', (values) => ({ realm_access: { roles: values } })],
    ['https://example.org/roles', (values) => ({ 'https://example.org/roles': values })],
  ])('the claim %s decides who may read and who may change', async (name, claimsWith) => {
    const { rightsOf, lines } = await startWithOAuth({
      MANAGEMENT_OAUTH_CLAIM: name,
      MANAGEMENT_OAUTH_CLAIM_VALUE: 'manage',
      MANAGEMENT_OAUTH_READ_CLAIM_VALUE: 'read',
    });
    expect(await rightsOf(claimsWith(['other', 'manage']))).toEqual([200, 200]);
    expect(await rightsOf(claimsWith(['read']))).toEqual([200, 403]);
    expect(await rightsOf(claimsWith(['manager', 'Manage']))).toEqual([403, 403]);
    expect(await rightsOf({ other: 'manage' })).toEqual([403, 403]);
    expect(lines.filter(({ message }) => message === 'change')).toMatchObject([
      { actor: { type: 'oauth', sub: 'billing' } },
    ]);
  });

  test('without a claim every token may manage, which the start warns of; half a rule stops it', async () => {
    const { rightsOf, lines } = await startWithOAuth();
    expect(await rightsOf({ scope: 'read' })).toEqual([200, 200]);
    expect(lines).toContainEqual(
      expect.objectContaining({ level: 'warn', message: expect.stringContaining('MANAGEMENT_OAUTH_CLAIM') }),
    );
    await expect(startWithOAuth({ MANAGEMENT_OAUTH_CLAIM: 'scope' })).rejects.toThrow(
      'MANAGEMENT_OAUTH_CLAIM_VALUE',
    );
    await expect(startWithOAuth({ MANAGEMENT_OAUTH_CLAIM_VALUE: 'manage' })).rejects.toThrow(
      'MANAGEMENT_OAUTH_CLAIM',
    );
  });
});

describe('stores and lifetime', () => {
  test('writes are journalled on a majority, whatever the URL says', async () => {
    const url = new URL(stack.stores.MONGODB_URL);
    const weaker = ['w=1', 'journal=false', 'readConcernLevel=local'];
    url.search += `&${weaker.join('&')}`;
    const { api, lines } = await start({ MONGODB_URL: url.href });
    expect((await api.put('/notes/1')).body).toMatchObject({
      concern: { w: 'majority', journal: true },
      reads: { level: 'majority' },
    });
    for (const option of weaker) expect(JSON.stringify(lines)).toContain(`${option} has no effect`);
  });

  test.each(['cut', 'freeze'])(
    'when MongoDB goes (%s): 503 with Retry-After, live but unready, and back by itself',
    async (fail) => {
      const mongodb = await TcpProxy.to(stack.stores.MONGODB_URL);
      const { api, operations, lines } = await start({ MONGODB_URL: mongodb.url });
      await api.put('/notes/1').expect(200);
      mongodb[fail]();
      for (const answer of await Promise.all([api.get('/notes/1'), api.put('/notes/1')])) {
        expectRefusal(answer, 503, 'temporarily_unavailable', 'MongoDB');
        expect(answer.headers['retry-after']).toBe('2');
      }
      await turn();
      // The driver's own limits come later, or never: it must be our deadline that answers.
      if (fail === 'freeze')
        expect(lines.filter(({ error }) => error === 'MongoDB gave no answer in time')).toHaveLength(2);
      await Promise.all([
        operations.get('/health/live').expect(200),
        operations.get('/health/ready').expect(503),
        operations.get('/metrics').expect(200),
      ]);
      mongodb.restore();
      await eventually(() => api.put('/notes/1').expect(200));
    },
  );

  test('a service that starts before MongoDB is live, and waits for it', async () => {
    const mongodb = await TcpProxy.to(stack.stores.MONGODB_URL);
    const port = await stack.ports.take('waiting');
    mongodb.cut();
    const starting = start({ MONGODB_URL: mongodb.url, OPERATIONS_PORT: String(port) });
    await eventually(() =>
      supertest(`http://127.0.0.1:${port}`).get('/health/ready').expect(503, { status: 'starting' }),
    );
    mongodb.restore();
    await (await starting).operations.get('/health/ready').expect(200);
  });

  test('a service that loses MongoDB halfway through its start starts again', async () => {
    const mongodb = await TcpProxy.to(stack.stores.MONGODB_URL);
    let attempts = 0;
    const create = async (context) => {
      const notes = await openCollection(await context.openDatabase(), 'notes');
      if (++attempts === 1) mongodb.cut();
      await notes.insertOne({}).finally(() => mongodb.restore());
      return sample.create(context);
    };
    const { api, lines } = await start({ MONGODB_URL: mongodb.url }, { ...sample, create });
    await api.put('/notes/1').expect(200);
    expect(lines.map(({ message }) => message)).toContain(
      'MongoDB went away during the start; starting again',
    );
  });

  test('a short stall of Redis is no outage', async () => {
    const redis = await TcpProxy.to(stack.stores.REDIS_URL);
    const { api } = await start({ REDIS_URL: redis.url });
    redis.freeze();
    setTimeout(() => redis.restore(), 1300);
    await api.get('/redis').expect(200, '"PONG"');
  });

  test('draining turns unready, takes no new connection, and answers what is under way', async () => {
    const { api, operations, stop } = await start();
    const answer = api.get('/held').then(({ body }) => body);
    await eventually(() => expect(held).toHaveLength(1));
    const stopped = stop();
    await operations.get('/health/ready').expect(503, { status: 'draining' });
    await eventually(() => expect(api.get('/wallet')).rejects.toThrow(/ECONNREFUSED/));
    held.pop().json({ done: true });
    expect(await answer).toEqual({ done: true });
    await stopped;
  });

  test('during the drain delay, clients are served and told to take another connection', async () => {
    const { port, stop } = await start({ DRAIN_DELAY_SEC: '2' });
    const connection = async () => (await fetch(`http://127.0.0.1:${port}/wallet`)).headers.get('connection');
    expect(await connection()).toBe('keep-alive');
    const stopped = stop();
    expect(await connection()).toBe('close');
    await stopped;
  });

  test('a client gives up an idle connection within the drain delay, so no request meets its closing', async () => {
    const { port, stop } = await start({ DRAIN_DELAY_SEC: '6' });
    const client = new Client(`http://127.0.0.1:${port}`);
    await (await client.request({ method: 'GET', path: '/wallet' })).body.dump();
    const [[, , cause]] = await Promise.all([once(client, 'disconnect'), stop()]);
    expect(cause.message).toBe('socket idle timeout');
  });

  test('a connection that was opened just before the end may still send its request', async () => {
    const { api, port, stop } = await start();
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect');
    // Connections are accepted in order.
    await api.get('/wallet');
    const [answer, stopped] = [text(socket), stop()];
    await sleep(300);
    socket.write('GET /wallet HTTP/1.1\r\nhost: sample\r\n\r\n');
    expect(await answer).toMatch(/^HTTP\/1.1 200[^]*connection: close/);
    await stopped;
  });

  test('a port in use is reported by its setting', async () => {
    const { port } = await start();
    await expect(start({ PORT: String(port) })).rejects.toThrow(/PORT: cannot listen.*EADDRINUSE/);
  });
});
