import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { sha256 } from '@svc-trust/crypto';
import { expectRefusal, OPERATOR_TOKEN, tally, times, useStack } from '@svc-trust/testing';

const stack = useStack();
let registry;
beforeAll(async () => {
  registry = await stack.registry({ MAX_STATUS_LISTS_PER_PARTNER: '5' });
});

const operator = (method, path) =>
  registry.api[method](`/management/api${path}`).auth(OPERATOR_TOKEN, { type: 'bearer' });

async function newApplication(subscriptions = ['identifier', 'status'], known) {
  const partnerId =
    known ??
    (
      await operator('post', '/partners')
        .send({ name: 'Boat Club', contact_email: 'it@example.org' })
        .expect(201)
    ).body.id;
  const { body } = await operator('post', `/partners/${partnerId}/applications`)
    .send({ name: 'Backend', subscriptions })
    .expect(201);
  return { ...body, partnerId, path: `/partners/${partnerId}/applications/${body.id}` };
}

const collection = (api, { partnerId }) =>
  `/api/v1/${api}/business-entities/${partnerId}/${api === 'status' ? 'status-list' : 'identifier'}-entries`;
const author = (method, path, token) => registry.api[method](path).auth(token, { type: 'bearer' });
const grant = ({ customer_key, customer_secret }, form) =>
  registry.api
    .post('/oauth/token')
    .type('form')
    .send({ client_id: customer_key, client_secret: customer_secret, ...form });
const refresh = (application, refresh_token) =>
  grant(application, { grant_type: 'refresh_token', refresh_token });
const tokens = () => stack.db.collection('registry_tokens');
const secondsLeft = async (token) =>
  ((await tokens().findOne({ _id: sha256(token) })).expiresAt - Date.now()) / 1000;
const expire = (token) => tokens().updateOne({ _id: sha256(token) }, { $set: { expiresAt: new Date() } });

describe.each([
  ['identifier', 'post', ''],
  ['identifier', 'get', ''],
  ['identifier', 'get', '/:id'],
  ['identifier', 'put', '/:id'],
  ['identifier', 'put', '/:id/did-witness.json'],
  ['status', 'post', ''],
  ['status', 'get', ''],
  ['status', 'get', '/:id'],
  ['status', 'put', '/:id'],
])('%s API: %s %s', (api, method, route) => {
  test('refuses no token, another partner, a missing subscription, an expired token and replaced credentials', async () => {
    const [owner, stranger] = [await newApplication(), await newApplication()];
    const { id } = (await author('post', collection(api, owner), owner.access_token)).body;
    const path = collection(api, owner) + route.replace(':id', id);
    expect([200, 201, 400]).toContain((await author(method, path, owner.access_token)).status);

    expectRefusal(await registry.api[method](path), 401, 'unauthorized');
    expectRefusal(await author(method, path, owner.bootstrap_refresh_token), 401, 'invalid_token');
    expectRefusal(await author(method, path, stranger.access_token), 403, 'forbidden');
    if (route)
      expectRefusal(
        await author(method, collection(api, stranger) + route.replace(':id', id), stranger.access_token),
        404,
        'not_found',
      );
    const unsubscribed = await newApplication([api === 'status' ? 'identifier' : 'status'], owner.partnerId);
    expectRefusal(await author(method, path, unsubscribed.access_token), 403, 'insufficient_scope', api);
    const expired = await newApplication([api], owner.partnerId);
    await expire(expired.access_token);
    expectRefusal(await author(method, path, expired.access_token), 401, 'invalid_token', 'expired');
    await operator('post', `${owner.path}/credentials`).expect(201);
    expectRefusal(await author(method, path, owner.access_token), 401, 'invalid_token', 'replaced');
  });
});

describe('the token URL', () => {
  test('access lasts 24 hours and refresh 168; a spent refresh token works for 60 s more', async () => {
    const application = await newApplication();
    const spent = application.bootstrap_refresh_token;
    const { body } = await refresh(application, spent).expect(200).expect('cache-control', 'no-store');
    expect(body).toMatchObject({ token_type: 'Bearer', expires_in: 86_400 });
    expect(await secondsLeft(body.access_token)).toBeCloseTo(86_400, -2);
    expect(await secondsLeft(body.refresh_token)).toBeCloseTo(604_800, -2);
    expect(await secondsLeft(spent)).toBeCloseTo(55, -1.3);

    const { expiresAt } = await tokens().findOne({ _id: sha256(spent) });
    await refresh(application, spent).expect(200);
    expect(await tokens().findOne({ _id: sha256(spent) })).toMatchObject({ expiresAt });
    await expire(spent);
    expectRefusal(await refresh(application, spent), 400, 'invalid_grant');
    await refresh(application, body.refresh_token).expect(200);
  });

  test('client credentials work by Basic', async () => {
    const application = await newApplication();
    const { body } = await registry.api
      .post('/oauth/token')
      .auth(application.customer_key, application.customer_secret)
      .send('grant_type=client_credentials');
    await author('post', collection('identifier', application), body.access_token).expect(201);
  });

  test('refusals have their OAuth codes', async () => {
    const [application, other] = [await newApplication(), await newApplication()];
    expectRefusal(
      await grant({ ...application, customer_secret: 'wrong' }, { grant_type: 'client_credentials' }),
      401,
      'invalid_client',
    );
    expectRefusal(await grant(application, { grant_type: 'password' }), 400, 'unsupported_grant_type');
    expectRefusal(await grant(application, {}), 400, 'invalid_request', 'grant_type');
    expectRefusal(
      await registry.api.post('/oauth/token').send('grant_type=a&grant_type=b'),
      400,
      'invalid_request',
      'once',
    );
    expectRefusal(await refresh(application, other.bootstrap_refresh_token), 400, 'invalid_grant');
    expectRefusal(await refresh(application, application.access_token), 400, 'invalid_grant');
  });

  test('a token covers the subscriptions held when it was made and still held', async () => {
    const application = await newApplication(['identifier']);
    const status = async (api, token = application.access_token) =>
      (await author('get', collection(api, application), token)).status;
    const subscribe = (subscriptions) =>
      operator('patch', application.path).send({ subscriptions }).expect(200);
    await subscribe(['identifier', 'status']);
    expect([await status('identifier'), await status('status')]).toEqual([200, 403]);
    await subscribe(['status']);
    await subscribe(['identifier', 'status']);
    expect(await status('identifier')).toBe(403);
    const { access_token } = (await refresh(application, application.bootstrap_refresh_token)).body;
    expect([await status('identifier', access_token), await status('status', access_token)]).toEqual([
      200, 200,
    ]);
  });

  test('new credentials work, and the old secret does not', async () => {
    const application = await newApplication();
    const renewed = (await operator('post', `${application.path}/credentials`)).body;
    await refresh(renewed, renewed.bootstrap_refresh_token).expect(200);
    await refresh(application, application.bootstrap_refresh_token).expect(401);
  });
});

describe('the operator', () => {
  test('always needs the operator token', async () => {
    expectRefusal(await registry.api.get('/management/api/partners'), 401, 'unauthorized');
    expectRefusal(
      await author('get', '/management/api/audit', (await newApplication()).access_token),
      401,
      'invalid_token',
    );
  });

  test('sees credentials once, and they and the contact address are not in the database or the log', async () => {
    const application = await newApplication();
    expect(Object.keys((await operator('get', application.path)).body)).toEqual([
      'id',
      'partner_id',
      'name',
      'subscriptions',
      'created_at',
    ]);
    const stored = (
      await Promise.all((await stack.db.collections()).map((each) => each.find().toArray()))
    ).flat();
    expect(stored.filter(({ formatVersion }) => formatVersion !== 1)).toEqual([]);
    for (const secret of [
      application.customer_secret,
      application.access_token,
      application.bootstrap_refresh_token,
      'it@example.org',
    ]) {
      expect(JSON.stringify(stored) + registry.log()).not.toContain(secret);
    }
  });

  test("can change a partner's contact, and never its name", async () => {
    const path = `/partners/${(await newApplication()).partnerId.toUpperCase()}`;
    await operator('patch', path).send({ contact_email: 'new@example.org' }).expect(200);
    expectRefusal(
      await operator('patch', path).send({ name: 'Other' }),
      400,
      'invalid_request',
      'never changes',
    );
    expect((await operator('get', path)).body).toMatchObject({
      name: 'Boat Club',
      contact_email: 'new@example.org',
    });
    expectRefusal(
      await operator('post', '/partners').send({ name: 'A', contactEmail: 'a@example.org' }),
      400,
      'invalid_request',
      'nearest known one is contact_email',
    );
    expectRefusal(await operator('get', `/partners/${randomUUID()}/applications`), 404, 'not_found');
  });

  test("deleting a partner or an application ends its tokens; the partner's DID stays readable", async () => {
    const identity = await stack.onboard();
    const second = await newApplication(['status'], identity.partnerId);
    await operator('delete', second.path).expect(204);
    await author('get', collection('status', identity), second.access_token).expect(401);
    await operator('delete', `/partners/${identity.partnerId}`).expect(204);
    await author('get', collection('status', identity), identity.application.access_token).expect(401);
    await registry.api.get(`/api/v1/did/${identity.entryId}/did.jsonl`).expect(200);
  });

  test('reads who changed what and when', async () => {
    const { partnerId, application, entryId, did } = await stack.onboard();
    await author('put', `${collection('identifier', { partnerId })}/${entryId}`, application.access_token)
      .type('text')
      .send('[]')
      .expect(400);
    const { content } = (await operator('get', `/audit?partner_id=${partnerId}`)).body;
    const byApplication = {
      actor: { type: 'application', id: application.id },
      subject_id: entryId,
      outcome: 'done',
      time: expect.any(String),
    };
    expect(content).toMatchObject([
      { action: 'did_log.uploaded', ...byApplication, details: { did } },
      { action: 'identifier_entry.created', ...byApplication },
      {
        action: 'application.created',
        actor: { type: 'operator' },
        details: { subscriptions: ['identifier', 'status'] },
      },
      { action: 'partner.created', actor: { type: 'operator' } },
    ]);
  });
});

test('a quota holds under concurrent requests, and entries are listed in pages', async () => {
  const application = await newApplication();
  const call = (method, query) =>
    author(method, `${collection('status', application)}/${query}`, application.access_token);
  const answers = await times(12, () => call('post', ''));
  expect(tally(answers.map(({ status }) => status))).toEqual({ 200: 5, 400: 7 });
  expectRefusal(
    answers.find(({ status }) => status === 400),
    400,
    'quota_exceeded',
    'MAX_STATUS_LISTS_PER_PARTNER',
  );

  const pages = await times(3, async (page) => (await call('get', `?page=${page}&size=2`)).body);
  expect(pages[2].page).toEqual({ size: 2, number: 2, totalElements: 5, totalPages: 3 });
  expect(pages.flatMap(({ content }) => content.map(({ id }) => id)).sort()).toEqual(
    answers.flatMap(({ body }) => body.id ?? []).sort(),
  );
  expectRefusal(await call('get', '?size=0'), 400, 'invalid_request', 'size');
  expect((await operator('get', `/audit?partner_id=${application.partnerId}`)).body.page.totalElements).toBe(
    7,
  );
});

test('authoring is limited for each application, the token URL for each address, and public reads not at all', async () => {
  const { api } = await stack.startRegistry({ RATE_LIMIT_PER_MINUTE: '2' });
  const [one, other, { entryId }] = [await newApplication(), await newApplication(), await stack.onboard()];
  const statuses = async (count, call) => tally((await times(count, call)).map(({ status }) => status));
  const list = (application) => () =>
    api.get(collection('status', application)).auth(application.access_token, { type: 'bearer' });
  expect([await statuses(3, list(one)), await statuses(2, list(other))]).toEqual([
    { 200: 2, 429: 1 },
    { 200: 2 },
  ]);
  expect(await statuses(3, () => api.post('/oauth/token'))).toEqual({ 401: 2, 429: 1 });
  expect(await statuses(5, () => api.get(`/api/v1/did/${entryId}/did.jsonl`))).toEqual({ 200: 5 });
});
