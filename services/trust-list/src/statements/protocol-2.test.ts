import { createPublicKey, randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from '@jest/globals';
import {
  dcql,
  describeVectors,
  eventually,
  expectRefusal,
  publishedStatuses,
  PURPOSE,
  state,
  STATEMENTS,
  tally,
  times,
  useStack,
  V2,
} from '@svc-trust/testing';
import { readV2Statement } from '@svc-trust/trust';
import { decodeJwt, jwtVerify } from 'jose';

const QUERIES = '/api/v1/trust/vqps-submissions';
const stack = useStack();
let trustList;
beforeAll(async () => {
  trustList = await stack.trustList();
});

const newDid = () => `did:webvh:scid:localhost%3A1:${randomUUID()}`;
const post = (body) => trustList.api.post(STATEMENTS).send(body);
const textAt = async (path) => (await fetch(`${trustList.url}/api/v2/${path}`)).text();
const listed = async (type, query = '') =>
  (await trustList.api.get(`/api/v2/${type}/${query}`).expect(200)).body;
async function statusOf(token) {
  const { uri, idx } = decodeJwt(token).status.status_list;
  return (await publishedStatuses(uri, [idx]))[0];
}

test('both lists are there from the start, empty, once for many first readers, and outside the default listing', async () => {
  const lists = await times(8, () => textAt('protected-issuance-trust-list'));
  expect(new Set(lists).size).toBe(1);
  expect(decodeJwt(lists[0]).vct_values).toEqual([]);
  expect(decodeJwt(await textAt('non-compliance-trust-list')).non_compliant_actors).toEqual([]);
  expect((await trustList.api.get(STATEMENTS)).body.content).toEqual([]);
  const asText = await trustList.api.get('/api/v2/non-compliance-trust-list').accept('text/plain');
  expect(asText.headers['content-type']).toBe('text/plain');
});

test.each([
  V2.identity({
    'entity_name#de-CH': 'Bootsclub',
    registry_ids: [{ type: 'UID', value: 'CHE-000.000.000' }],
  }),
  V2.mayIssue('boat-v1', { 'vct_name#fr': 'Une carte', reason: 'By law' }),
  V2.mayAsk('personal_administrative_number'),
  V2.query(dcql({ claims: [{ path: ['boats', null] }] })),
  V2.protectedTypes('boat-v1'),
  V2.flagged(newDid()),
])('$type is issued, listed, served and revoked', async (statement) => {
  const { type, claims } = statement;
  const [isList, isQuery] = [type.includes('-list-'), type.includes('query')];
  const sub = isList ? undefined : newDid();
  const { id, statement: token, revoke } = await state(trustList, statement, sub);
  const { did, keys } = trustList.identity;
  const { payload, protectedHeader } = await jwtVerify(token, createPublicKey(keys.assertion));
  expect(protectedHeader).toEqual({
    alg: 'ES256',
    typ: `swiyu-${type}+jwt`,
    kid: `${did}#assert-key-01`,
    profile_version: 'swiss-profile-trust:1.0.0',
  });
  expect(payload).toEqual({
    ...claims,
    jti: id,
    sub,
    iat: expect.any(Number),
    exp: payload.iat + 180 * 86_400,
    status: isQuery ? undefined : { status_list: { idx: expect.any(Number), uri: expect.any(String) } },
  });
  const about = isList ? '?' : `?sub=${encodeURIComponent(sub)}`;
  expect(await listed(type, about)).toEqual({
    content: [token],
    page: { size: 20, number: 0, totalElements: 1, totalPages: 1 },
  });
  expect(await textAt(`${type}/${id}`)).toBe(token);
  expect((await trustList.api.get(`${STATEMENTS}?type=${type}&active=true`)).body.content[0].id).toBe(id);

  await revoke();
  expect((await listed(type, about)).content).not.toContain(token);
  expect((await listed(type, `${about}&filterActive=false`)).content).toContain(token);
  if (!isQuery) expect(await statusOf(token)).toBe(1);
  expect(await trustList.metric('svc_status_changes_unpublished')).toBe(0);
});

test("optional members are signed empty, because swiyu's verifier ignores a statement without them", async () => {
  const signed = async (statement) => decodeJwt((await state(trustList, statement, newDid())).statement);
  expect((await signed(V2.identity({ registry_ids: null }))).registry_ids).toEqual([]);
  expect((await signed(V2.mayIssue('a'))).can_issue).toEqual({ vct: 'a', vct_name: 'A card', reason: '' });
});

test("a DID's identity is its newest active statement, and the route of 1.0 shows none of 2.0", async () => {
  const did = newDid();
  const path = `identity-trust-statement/${encodeURIComponent(did)}`;
  const [older, newer] = [
    await state(trustList, V2.identity(), did),
    await state(trustList, V2.identity(), did),
  ];
  expect(await textAt(path)).toBe(newer.statement);
  await newer.revoke();
  expect(await textAt(path)).toBe(older.statement);
  expect((await trustList.api.get(`/api/v1/truststatements/${encodeURIComponent(did)}`)).body).toEqual([]);
  await older.revoke();
  for (const missing of [path, `verification-query-public-statement/${older.id}`, 'other-statement/'])
    expectRefusal(await trustList.api.get(`/api/v2/${missing}`), 404, 'not_found');
});

test('a new list revokes the one before it, and of changes to one list at once, one wins', async () => {
  const first = await state(trustList, V2.protectedTypes('a'));
  const answers = await times(6, (index) =>
    post({ ...V2.protectedTypes('a', `b${index}`), replaces: first.id }),
  );
  expect(tally(answers.map(({ status }) => status))).toEqual({ 201: 1, 409: 5 });
  const winner = answers.find(({ status }) => status === 201).body;
  expect([await textAt('protected-issuance-trust-list'), await statusOf(first.statement)]).toEqual([
    winner.statement,
    1,
  ]);
  await trustList.api.delete(`${STATEMENTS}/${winner.id}`).expect(200);
  expect(decodeJwt(await textAt('protected-issuance-trust-list')).vct_values).toEqual([]);
});

test('a list that runs out is carried on with its content', async () => {
  const { id } = await state(trustList, V2.protectedTypes('kept'), undefined, {
    valid_until: '2099-01-01T00:00:00Z',
  });
  await stack.db.collection('trust_statements').updateOne({ _id: id }, { $set: { validUntil: new Date() } });
  const next = decodeJwt(await textAt('protected-issuance-trust-list'));
  expect([next.jti === id, next.vct_values]).toEqual([false, ['kept']]);
});

test('a statement is revoked with the one that it follows, also if it comes later', async () => {
  const did = newDid();
  const first = await state(trustList, { type: 'TrustStatementIssuanceV1', claims: { canIssue: 'v' } }, did);
  const follower = await state(trustList, V2.mayIssue('v'), did, { follows: first.id });
  expectRefusal(
    await post({ ...V2.identity(), subject: newDid(), follows: first.id }),
    400,
    'invalid_request',
    'follows',
  );
  await first.revoke();
  expect(await statusOf(follower.statement)).toBe(1);
  expect((await state(trustList, V2.mayIssue('v'), did, { follows: first.id })).active).toBe(false);
});

test.each([
  [V2.identity({ is_state_actor: 'no' }), 'claims.is_state_actor'],
  [V2.identity({ 'entity_name#de_CH': 'Club' }), 'language tag'],
  [V2.identity({ jti: 'mine' }), 'reserved'],
  [V2.mayIssue('v', { 'vct_name#de': 'x'.repeat(41) }), 'vct_name#de'],
  [V2.mayIssue(' v'), 'no spaces around it'],
  [V2.mayAsk(), 'claims.authorized_fields'],
  [V2.query(dcql({ meta: {} })), 'vct_values'],
  [{ ...V2.identity(), subject: undefined }, 'subject: is required'],
  [{ ...V2.identity(), format: 'ldp_vc' }, 'format'],
  [V2.protectedTypes(), 'subject: a statement of the type'],
  [{ ...V2.flagged('did:web:a.example#key'), subject: undefined }, 'is not a DID'],
])('a faulty statement is refused with its cause (%#)', async (body, cause) => {
  expectRefusal(await post({ subject: newDid(), ...body }), 400, 'invalid_request', cause);
});

test('a query is registered once, with a key that allows nothing else and may be bound to its DID', async () => {
  const [sub, key] = [newDid(), 'a-key-for-one-verifier'];
  const submit = (changes, token = key) =>
    trustList.api
      .post(QUERIES)
      .auth(token, { type: 'bearer' })
      .send({ sub, ...PURPOSE, query: dcql(), ...changes });
  const management = { MANAGEMENT_AUTH: 'api-key', MANAGEMENT_API_KEYS: 'the-key-of-the-operator' };
  await trustList.restart({ ...management, QUERY_SUBMISSION_KEYS: `${sub}=${key}` });
  const answers = await times(4, () => submit().expect(201));
  expect(new Set(answers.map(({ body }) => body.id)).size).toBe(1);
  expect(decodeJwt(answers[0].body.publicationResult.jwt)).toMatchObject({
    sub,
    purpose_name: 'Greeting',
    'purpose_name#de-CH': 'Begrüssung',
    request: { type: 'DCQL', scope: PURPOSE.scope, query: dcql() },
  });
  expectRefusal(await submit({ sub: newDid() }), 403, 'forbidden', 'another DID');
  expectRefusal(await submit({}, 'another-key-of-some-length'), 401, 'invalid_token');
  await trustList.api.post(STATEMENTS).auth(key, { type: 'bearer' }).send(V2.protectedTypes()).expect(401);
  await trustList.api
    .delete(`${STATEMENTS}/${answers[0].body.id}`)
    .auth(management.MANAGEMENT_API_KEYS, { type: 'bearer' })
    .expect(200);
  expectRefusal(await submit(), 403, 'forbidden', 'revoked');
  await trustList.restart(management);
  await trustList.api.post(QUERIES).send({}).expect(401);
});

test('a statement without an end is signed again in time, under the same status entry', async () => {
  await trustList.restart({ STATEMENT_VALIDITY_SEC: '4' });
  const did = newDid();
  const first = decodeJwt((await state(trustList, V2.identity(), did)).statement);
  await eventually(async () => {
    const later = decodeJwt(await textAt(`identity-trust-statement/${encodeURIComponent(did)}`));
    expect([later.exp > first.exp, later.jti, later.status]).toEqual([true, first.jti, first.status]);
  });
});

describeVectors('trust2', ({ json }) => {
  test("the Swiss verifier's sample of a query statement is read", () => {
    const [{ file, expected }] = json('index.json');
    const token = /eyJ[\w-]+\.[\w-]+\./.exec(JSON.stringify(json(file)))[0];
    expect(readV2Statement(`${token}AAAA`, 'verification-query-public-statement')).toMatchObject({
      signer: expected.header.kid.split('#')[0],
      subject: expected.claims.sub,
      claims: { request: expected.claims.request },
    });
  });
});
