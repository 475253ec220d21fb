import { createHash } from 'node:crypto';
import { beforeAll, describe, expect, test } from '@jest/globals';
import {
  eventually,
  expectRefusal,
  NAMES,
  offerOf,
  OFFERS,
  orderOf,
  publishedStatusesOf,
  refreshed,
  sessionFor,
  useClaimsCallback,
  useMockServer,
  useStack,
  verdictOn,
} from '@svc-trust/testing';
import { collect } from '@svc-trust/wallet';

const TYPES = '/management/api/credential-types';
const stack = useStack();
const [callback, server] = [useClaimsCallback(), useMockServer()];
let issuer, replica, verifier;

beforeAll(async () => {
  issuer = await stack.issuer(callback.settings());
  [replica, verifier] = await Promise.all([
    stack.issuer({ ...callback.settings(), EXTERNAL_URL: issuer.url }, issuer.identity),
    stack.verifier(),
  ]);
});

const card = (issuance, changes) => ({
  format: 'dc+sd-jwt',
  vct: 'test-v1',
  issuance: { revocable: true, ...issuance },
  ...changes,
});
const put = (id, body, at = issuer) => at.api.put(`${TYPES}/${id}`).send(body);
const published = async (at = issuer) =>
  (await at.api.get('/.well-known/openid-credential-issuer')).body.credential_configurations_supported;
const offer = (id, claims) =>
  issuer.api.post(OFFERS).send({ metadata_credential_supported_id: [id], credential_subject_data: claims });
const lifetimeOf = ([{ credential }]) => Math.round((credential.claims.exp - Date.now() / 1000) / 3600);

test('a type is made, read, listed and replaced, and every replica serves it without its issuance', async () => {
  const made = await put('card', card({ validity_seconds: 3600 })).expect(201);
  expect(made.body).toEqual({ id: 'card', source: 'api', ...card({ validity_seconds: 3600 }) });
  const held = await collect((await offerOf(replica, 'card')).deeplink);
  expect([lifetimeOf(held), await verdictOn(verifier, held[0])]).toEqual([1, null]);
  expect((await published(replica)).card).toMatchObject({ vct: 'test-v1' });
  expect((await published(replica)).card).not.toHaveProperty('issuance');

  await put('card', { ...made.body, display: [{ name: 'Card' }] }).expect(200);
  await eventually(async () =>
    expect((await published(replica)).card.credential_metadata.display).toEqual([{ name: 'Card' }]),
  );
  await issuer.restart();
  const { content } = (await issuer.api.get(TYPES)).body;
  expect(content.map(({ id, source }) => [id, source])).toEqual([
    ['card', 'api'],
    ['demo-id', 'file'],
  ]);
  expect((await issuer.api.get('/oid4vci/vct/card')).body.name).toBe('Card');
});

test('a type from the file is read and copied, but not changed', async () => {
  expectRefusal(await put('demo-id', card()), 409, 'conflict', 'METADATA_CONFIG_FILE');
  expectRefusal(await issuer.api.delete(`${TYPES}/demo-id`), 409, 'conflict');
  await put('copy', (await issuer.api.get(`${TYPES}/demo-id`)).body).expect(201);
  const { copy, 'demo-id': original } = await published();
  expect(copy).toEqual(original);
  for (const method of ['get', 'delete'])
    expectRefusal(await issuer.api[method](`${TYPES}/constructor`), 404, 'not_found');
});

test('an open offer keeps its type as it was, through a change, a deletion and a restart', async () => {
  await put('pass', card({ validity_seconds: 7200, schema: { required: ['given_name'] } }));
  const deferred = { credential_subject_data: undefined, credential_metadata: { deferred: true } };
  const [first, second, later] = [
    await offerOf(issuer, 'pass'),
    await offerOf(issuer, 'pass'),
    await offerOf(issuer, 'pass', deferred),
  ];
  await put('pass', card({ validity_seconds: 36_000, schema: { required: ['number'] } }));
  expectRefusal(await offer('pass', NAMES), 400, 'invalid_request', 'number is required');
  expect(lifetimeOf(await collect(first.deeplink))).toBe(2);

  await issuer.api.delete(`${TYPES}/pass`).expect(204);
  await issuer.api.get(`${TYPES}/pass`).expect(404);
  expectRefusal(await offer('pass', NAMES), 400, 'invalid_request', 'is unknown');
  await issuer.restart();
  const held = await collect(second.deeplink);
  expect([lifetimeOf(held), await verdictOn(verifier, held[0])]).toEqual([2, null]);

  const order = await orderOf(await sessionFor(later), 'pass');
  const pending = await order.send();
  expectRefusal(
    await issuer.api.patch(`${OFFERS}/${later.id}`).send({ number: 1 }),
    400,
    'invalid_request',
    'given_name is required',
  );
  await issuer.api.patch(`${OFFERS}/${later.id}`).send(NAMES).expect(200);
  expect(await order.poll(pending)).toHaveLength(1);

  await stack.db
    .collection('issuer_credential_types')
    .updateOne({ _id: 'pass' }, { $set: { deletedAt: new Date(0) } });
  await eventually(async () => expect(await published()).not.toHaveProperty('pass'));
  await second.patch('REVOKED').expect(200);
  expect(await publishedStatusesOf(held)).toEqual([1]);
  expect(await verdictOn(verifier, held[0])).toBe('credential_revoked');
});

test("the documents that a credential points to outlast its type's change and deletion", async () => {
  const withSchema = (title) => card({ credential_schema: { title } });
  await put('linked', withSchema('First'));
  const [{ credential }] = await collect((await offerOf(issuer, 'linked')).deeplink);
  await put('linked', withSchema('Second'));
  await issuer.api.delete(`${TYPES}/linked`).expect(204);
  await issuer.restart();

  const follow = async (from, member) => {
    const text = await (await fetch(from[member])).text();
    expect(from[`${member}#integrity`]).toBe(`sha256-${createHash('sha256').update(text).digest('base64')}`);
    return JSON.parse(text);
  };
  expect(await follow(await follow(credential.claims, 'vct_metadata_uri'), 'schema_uri')).toEqual({
    title: 'First',
  });
});

test('a renewal gets the type as it is now, and the callback gets and sets the reference', async () => {
  await put('renewed', card({ renewable: true, validity_seconds: 3600 }));
  const made = await offerOf(issuer, 'renewed', { reference: 'first', tags: ['kept'] });
  const session = await sessionFor(made);
  await (await orderOf(session, 'renewed')).send();
  await put('renewed', card({ renewable: true, validity_seconds: 7200 }));
  callback.answerWith(200, { credential_subject_data: NAMES, reference: 'second' });
  expect(lifetimeOf(await (await orderOf(await refreshed(session), 'renewed')).send())).toBe(2);
  expect(callback.asked()).toMatchObject([{ reference: 'first', tags: ['kept'] }]);
  expect((await issuer.api.get(`${OFFERS}?reference=second`)).body.content).toMatchObject([
    { id: made.id, tags: ['kept'] },
  ]);
});

test('a change of vct under open offers is a warning', async () => {
  await put('moved', card());
  await offerOf(issuer, 'moved');
  expect((await put('moved', card({}, { vct: 'test-v2' }))).body.warnings).toEqual([
    expect.stringMatching(/^vct: open offers/),
  ]);
});

test.each([
  ['vct: is required', card({}, { vct: undefined })],
  ['issuance.revokable: unknown field', card({ revokable: true })],
  ['needs the setting X509_CERTIFICATE_CHAIN', card({ signer: 'x509' })],
  ['issuance.credential_schema: must be an object', card({ credential_schema: 'package.json' })],
  ['issuance.oca_bundle: must be an object', card({ oca_bundle: 'package.json' })],
])('a type is refused: %s', async (cause, body) => {
  expectRefusal(await put('faulty', body), 400, 'invalid_request', cause);
  await issuer.api.get(`${TYPES}/faulty`).expect(404);
});

test('an id with a space, and a type beyond 256 kB, are refused', async () => {
  expectRefusal(await put('a%20b', card()), 400, 'invalid_request', 'id:');
  expectRefusal(await put('large', card({}, { note: 'x'.repeat(300_000) })), 413, 'payload_too_large');
});

describe('a schema', () => {
  const doubling = Object.fromEntries(
    Array.from({ length: 40 }, (_, n) => [n, { allOf: Array(2).fill({ $ref: `#/$defs/${n + 1}` }) }]),
  );

  test('fetches nothing', async () => {
    for (const schema of [{ $ref: `${server.url}/schema` }, { $schema: `${server.url}/meta` }])
      expectRefusal(await put('faulty', card({ schema })), 400, 'invalid_request', 'no usable JSON Schema');
    expect(server.requests).toEqual([]);
  });

  test.each([
    ['10000 parts', { $ref: '#/$defs/0', $defs: { ...doubling, 40: {} } }],
    ['refers to itself', { allOf: [{ $ref: '#' }] }],
    ['pattern', { properties: { name: { pattern: '^(a)\\1$' } } }],
    ['unknown keyword', { requierd: ['name'] }],
    ['must be array', { required: 'name' }],
  ])('is refused: %s', async (cause, schema) => {
    expectRefusal(await put('faulty', card({ schema })), 400, 'invalid_request', cause);
  });

  test('names every faulty claim, and runs a pattern that would backtrack for ages', async () => {
    const properties = { name: { pattern: '^(a+)+$' }, year: { type: 'integer' }, site: { format: 'url' } };
    await put('strict', card({ schema: { properties, required: ['number'] } })).expect(201);
    const claims = { name: `${'a'.repeat(5000)}!`, year: 'one', site: `http://${'a'.repeat(5000)} ` + 'b' };
    expectRefusal(
      await offer('strict', claims),
      400,
      'invalid_request',
      /number is required; name must match.*year must be integer; site must match/,
    );
  });

  test('takes a decimal as a multiple of another', async () => {
    await put('graded', card({ schema: { properties: { grade: { multipleOf: 0.1 } } } }));
    expect([
      (await offer('graded', { grade: 5.3 })).status,
      (await offer('graded', { grade: 5.35 })).status,
    ]).toEqual([200, 400]);
  });

  test('that takes exponential time is stopped', async () => {
    const next = { properties: { next: { $ref: '#' } } };
    await put('branching', card({ schema: { allOf: [next, next, next, next] } })).expect(201);
    const claims = Array.from({ length: 20 }).reduce((inner) => ({ next: inner }), { end: true });
    expectRefusal(await offer('branching', claims), 400, 'invalid_request', 'exceeds the limit of 1000 ms');
  });
});
