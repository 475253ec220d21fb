import { beforeAll, expect, test } from '@jest/globals';
import {
  createOffer,
  createStatusList,
  dcql,
  eventually,
  startVerification,
  tally,
  TcpProxy,
  times,
  useMockServer,
  useStack,
  VERIFICATIONS,
} from '@svc-trust/testing';
import { collect, decline, present, readRequest, selectPresentations } from '@svc-trust/wallet';
import { Webhook } from 'standardwebhooks';

const stack = useStack();
const business = useMockServer();
let dispatcher, issuer, verifier, replica, rabbitmq, secret, list, held;

beforeAll(async () => {
  rabbitmq = await TcpProxy.to(stack.stores.AMQP_URL);
  dispatcher = await stack.dispatcher();
  [issuer, verifier] = await Promise.all([
    stack.issuer({}, await stack.onboard('did:webvh:1.0')),
    stack.verifier({ AMQP_URL: rabbitmq.url }, await stack.onboard('did:webvh:1.0')),
  ]);
  business.routes.set('/events', '');
  ({ secret } = (
    await dispatcher.api.post('/management/api/webhook-endpoints').send({ url: `${business.url}/events` })
  ).body);
  list = (await createStatusList(issuer)).statusRegistryUrl;
  held = await collect((await createOffer(issuer, { status_lists: [list] })).deeplink);
});

const start = (body) =>
  startVerification(verifier, { accepted_issuer_dids: [issuer.identity.did], dcql_query: dcql(), ...body });
const deliveriesAbout = (id) => business.requests.filter(({ body }) => body.includes(id));
const eventsAbout = (id) =>
  deliveriesAbout(id).map(({ body, headers }) => new Webhook(secret).verify(body, headers));
const timestamp = expect.stringMatching(/^\d{4}-.*Z$/);
const announced = (id, state) =>
  eventually(() =>
    expect(eventsAbout(id)).toEqual([
      { type: 'verification.completed', timestamp, verification_id: id, state },
    ]),
  );
const stored = (id) => stack.db.collection('verifications').findOne({ _id: id });

test("a credential's whole life is announced, and each change reaches the next verification", async () => {
  const offer = await createOffer(issuer, { status_lists: [list] });
  const credentials = await collect(offer.deeplink);
  const verdict = async () => {
    const { created, read } = await start({ profile: 'oid4vp-1.0', response_mode: 'direct_post.jwt' });
    await present(
      await readRequest(created.verification_deeplink, { allowInsecureLoopback: true }),
      credentials,
    ).catch(() => undefined);
    return (await read()).wallet_response.error_code;
  };
  expect(await verdict()).toBeNull();
  for (const [status, code] of [
    ['SUSPENDED', 'credential_suspended'],
    ['ISSUED', null],
    ['REVOKED', 'credential_revoked'],
    ['REVOKED', 'credential_revoked'],
  ]) {
    await offer.patch(status).expect(200);
    expect(await verdict()).toBe(code);
  }
  const phases = [['OFFERED', 'IN_PROGRESS'], ['ISSUED'], ['SUSPENDED'], ['ISSUED'], ['REVOKED']];
  await eventually(() =>
    expect(eventsAbout(offer.id).sort((a, b) => a.timestamp.localeCompare(b.timestamp))).toEqual(
      phases.map(([status, phase = status]) => ({
        type: 'credential.status_changed',
        timestamp,
        management_id: offer.id,
        status,
        phase,
      })),
    ),
  );
});

test('the wallet answers a presentation definition with no more than it asks, and can decline', async () => {
  const input_descriptors = ['given_name', 'birth_date'].map((id) => ({
    id,
    constraints: { limit_disclosure: 'required', fields: [{ path: [`$.${id}`] }] },
  }));
  const [accepted, declined] = [
    await start({ dcql_query: null, presentation_definition: { input_descriptors } }),
    await start(),
  ];
  await present(accepted.request, held);
  await decline(declined.request);
  await Promise.all([announced(accepted.id, 'SUCCESS'), announced(declined.id, 'FAILED')]);
});

test("the wallet's trace arrives with the webhook", async () => {
  const { id, submit } = await start();
  await submit({ error: 'access_denied' }).set(
    'traceparent',
    '00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01',
  );
  await announced(id, 'FAILED');
  expect(deliveriesAbout(id)[0].headers.traceparent).toMatch(/^00-4bf92f3577b34da6a3ce929d0e0e4736-/);
});

test('50 concurrent submissions to two replicas give one result and one event', async () => {
  replica = await stack.verifier({}, verifier.identity);
  const { id, request, submit, read } = await start();
  const valid = await selectPresentations(request, held);
  const answers = await times(50, (turn) =>
    submit(turn % 5 === 4 ? { error: 'access_denied' } : valid, [verifier, replica][turn % 2].wallet.url),
  );
  expect(tally(answers.map(({ body }) => body.error ?? 'accepted'))).toEqual({
    accepted: 1,
    verification_process_closed: 49,
  });
  const state = answers.findIndex(({ ok }) => ok) % 5 === 4 ? 'FAILED' : 'SUCCESS';
  expect((await read()).state).toBe(state);
  await eventually(async () => expect(await stored(id)).toMatchObject({ outbox: [], announceAt: null }));
  await announced(id, state);
  await replica.wallet.stop();
});

test('without RabbitMQ events wait, and outlast erasure, expiry and a crash', async () => {
  rabbitmq.cut();
  const [erased, expired] = [await start(), await start()];
  for (const { request } of [erased, expired]) await present(request, held);
  await verifier.management.api.delete(`${VERIFICATIONS}/${erased.id}`).expect(204);
  expect(Object.keys(await stored(erased.id)).sort()).toEqual([
    '_id',
    'announceAt',
    'expiresAt',
    'formatVersion',
    'outbox',
    'state',
  ]);
  const collection = stack.db.collection('verifications');
  await collection.updateOne({ _id: expired.id }, { $set: { expiresAt: new Date(0) } });

  // MongoDB's clean-up takes what the TTL index holds, so these two must not be in it.
  const removable = async () =>
    (await collection.find({ expiresAt: new Date(0) }, { hint: 'expiresAt_1' }).toArray()).length;
  expect(await removable()).toBe(0);
  await verifier.wallet.crash();
  expect(await verifier.wallet.metric('svc_outbox_waiting')).toBe(2);
  expect(await verifier.wallet.metric('svc_outbox_oldest_age_seconds')).toBeGreaterThan(0);
  expect(eventsAbout(erased.id)).toEqual([]);

  rabbitmq.restore();
  await Promise.all([erased, expired].map(({ id }) => announced(id, 'SUCCESS')));
  await eventually(async () =>
    expect(await removable()).toBe(await collection.countDocuments({ expiresAt: new Date(0) })),
  );
});

test('an event that a frozen RabbitMQ never confirmed is sent again', async () => {
  const { id, request } = await start();
  rabbitmq.freeze();
  await present(request, held);
  expect((await stored(id)).outbox).toHaveLength(1);
  rabbitmq.cut();
  rabbitmq.restore();
  await announced(id, 'SUCCESS');
});

test('with EVENTS_ENABLED=false, nothing waits for a RabbitMQ that is not there', async () => {
  await replica.wallet.restart({ EVENTS_ENABLED: 'false', AMQP_URL: '' });
  const { id, submit } = await start();
  await submit({ error: 'access_denied' }, replica.wallet.url).expect(200);
  expect(await stored(id)).toMatchObject({ state: 'FAILED', outbox: [], announceAt: null });
});

test('a waiting read is woken by the result, and asks MongoDB nothing in between', async () => {
  const [slow, other] = [await start(), await start()];
  const looks = async () =>
    (
      await stack.db
        .collection('system.profile')
        .find({ appName: 'verifier-management', op: 'query' })
        .toArray()
    ).filter(({ command }) => JSON.stringify(command).includes(slow.id)).length;
  await stack.db.command({ profile: 2 });
  const waiting = slow.read('?wait=30');
  expect((await other.read('?wait=2')).state).toBe('PENDING');
  await stack.db.command({ profile: 0 });
  // Before it waits, once it is known, and when the stream opens.
  expect([1, 2, 3]).toContain(await looks());

  const neverWoken = other.read('?wait=29').then(() => 'the time ran out');
  await slow.submit({ error: 'access_denied', state: slow.request.state });
  expect(await Promise.race([waiting, neverWoken])).toMatchObject({ state: 'FAILED' });
  await verifier.management.api.delete(`${VERIFICATIONS}/${other.id}`).expect(204);
  await neverWoken;
});

test("the doctor's event reaches the dispatcher and no endpoint, and is missed without a dispatcher", async () => {
  const doctor = () => issuer.run(['--doctor', '--send-event']);
  expect(await doctor()).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('a dispatcher has confirmed'),
  });
  expect(deliveriesAbout('doctor.probe')).toEqual([]);
  await dispatcher.stop();
  expect(await doctor()).toMatchObject({ code: 1, stdout: expect.stringContaining('no dispatcher reads') });
});
