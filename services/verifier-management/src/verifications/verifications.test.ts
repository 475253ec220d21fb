import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from '@jest/globals';
import {
  credentialQuery,
  dcql,
  describeVectors,
  expectRefusal,
  ForeignCertificate,
  useStack,
  VERIFICATIONS,
} from '@svc-trust/testing';

const DID = 'did:tdw:Qm1:h.example%3A8443:verifier';
const stack = useStack();
let api;
beforeAll(async () => {
  ({ api } = await stack.start('verifier-management', () => ({
    EXTERNAL_URL: 'https://verifier.example/',
    VERIFIER_DID: DID,
    ALLOW_INSECURE_LOOPBACK: 'false',
  })));
});

const create = (changes) =>
  api
    .post(VERIFICATIONS)
    .send({ accepted_issuer_dids: ['did:web:issuer.example'], dcql_query: dcql(), ...changes });
const definition = (field, descriptor, top) => ({
  presentation_definition: {
    id: 'd',
    input_descriptors: [{ id: 'id', constraints: { fields: [{ path: ['$.a'], ...field }] }, ...descriptor }],
    ...top,
  },
});

test('create and get answer with the same body', async () => {
  const verification_purpose = {
    scope: 'age',
    purpose_name: { default: 'Age check', 'de-CH': 'Altersprüfung' },
  };
  const dcql_query = dcql({ claims: [{ path: ['a.b', null, 0, '$c'], purpose: { why: null } }] });
  const { body } = await create({
    dcql_query,
    ...definition({ name: 'A' }),
    verification_purpose,
    trust_anchors: null,
  }).expect(200);
  const url = `https://verifier.example/oid4vp/api/request-object/${body.id}`;
  expect(body).toEqual({
    id: expect.stringMatching(/^[0-9a-f-]{36}$/),
    request_nonce: expect.stringMatching(/^[\w-]{32}$/),
    state: 'PENDING',
    dcql_query,
    ...definition({ name: 'A' }),
    verification_purpose,
    wallet_response: null,
    warnings: expect.any(Array),
    verification_url: url,
    verification_deeplink: `svc-verify://?client_id=${encodeURIComponent(DID)}&request_uri=${encodeURIComponent(url)}`,
  });
  await api.get(`${VERIFICATIONS}/${body.id.toUpperCase()}/`).expect(200, body);
});

test('the profile oid4vp-1.0 has its own scheme and client id', async () => {
  const link = new URL((await create({ profile: 'oid4vp-1.0' })).body.verification_deeplink);
  expect([link.protocol, link.searchParams.get('client_id')]).toEqual([
    'openid4vp:',
    `decentralized_identifier:${DID}`,
  ]);
});

test('an unknown, erased or expired verification is 404 with only a detail', async () => {
  const [erased, expired] = [(await create()).body.id, (await create()).body.id];
  await api.delete(`${VERIFICATIONS}/${erased}`).expect(204);
  const collection = stack.db.collection('verifications');
  expect(await collection.findOne({ _id: erased })).toBeNull();
  expect((await collection.findOne({ _id: expired })).expiresAt - Date.now()).toBeCloseTo(900_000, -5);
  await collection.updateOne({ _id: expired }, { $set: { expiresAt: new Date() } });
  for (const id of [randomUUID(), erased, expired, 'no-uuid']) {
    await api.get(`${VERIFICATIONS}/${id}`).expect(404);
    expect((await api.delete(`${VERIFICATIONS}/${id}`)).body).toEqual({
      error: null,
      error_description: null,
      detail: expect.stringMatching(`${id}.*not found`),
    });
  }
});

test('a read takes a wait of 30 seconds at most, and ends with it', async () => {
  const path = `${VERIFICATIONS}/${(await create()).body.id}`;
  expect((await api.get(`${path}?wait=0.2`)).body.state).toBe('PENDING');
  for (const query of ['wait=31', 'wait=-1', 'wait=soon', 'include=all'])
    expectRefusal(await api.get(`${path}?${query}`), 400, 'invalid_request', query.split('=')[0]);
});

const queries = (count) => ({
  credentials: Array.from({ length: count }, (_, index) => credentialQuery({ id: `q${index}` })),
});

test.each([
  ['accepted_issuer_dids, trust_anchors', { accepted_issuer_dids: [], trust_anchors: [] }],
  ['trusted_lists: at least one of them', { accepted_issuer_dids: null }],
  ['dcql_query, presentation_definition', { dcql_query: null }],
  ['dcqlQuery: unknown field; the nearest known one is dcql_query', { dcqlQuery: {} }],
  [
    'accepted_issuer_dids[0]: "did:example:a#key" is not a DID',
    { accepted_issuer_dids: ['did:example:a#key'] },
  ],
  [
    'trust_anchors[0].trust_registry_uri: only https',
    { trust_anchors: [{ did: DID, trust_registry_uri: 'http://h.example' }] },
  ],
  ['not a public address', { trust_anchors: [{ did: DID, trust_registry_uri: 'https://localhost' }] }],
  [
    'trust_anchors[0].require',
    { trust_anchors: [{ did: DID, trust_registry_uri: 'https://h.example', require: 'any' }] },
  ],
  [
    'response_mode: "fragment" is not supported; use direct_post or direct_post.jwt',
    { response_mode: 'fragment' },
  ],
  ['always signs', { profile: 'oid4vp-1.0', jwt_secured_authorization_request: false }],
  ['takes only dcql_query', { profile: 'oid4vp-1.0', ...definition() }],
  ['configuration_override.external_url', { configuration_override: { external_url: 'http://h.example' } }],
  ['redirect_uri: must be an absolute', { redirect_uri: 'javascript:alert(1)' }],
  ['must be https', { redirect_uri: 'http://shop.example/' }],
  ['purpose_name: needs a text under "default"', { verification_purpose: { purpose_name: { en: 'A' } } }],
  ['dcql_query.credentials: exceeds the limit of 50', { dcql_query: queries(51) }],
  [
    'credentials[1].id: "id" is used twice',
    { dcql_query: { credentials: [credentialQuery(), credentialQuery()] } },
  ],
  ['format: "ldp_vc" is not supported; use vc+sd-jwt', { dcql_query: dcql({ format: 'ldp_vc' }) }],
  ['meta.vct_values: is required', { dcql_query: dcql({ meta: {} }) }],
  [
    'meta.doctype_value: this service cannot enforce it',
    { dcql_query: dcql({ meta: { vct_values: ['a'], doctype_value: 'b' } }) },
  ],
  ['claims: must not be empty', { dcql_query: dcql({ claims: [] }) }],
  ['path[1]: must be', { dcql_query: dcql({ claims: [{ path: ['a', -1] }] }) }],
  ['nearest known one is values', { dcql_query: dcql({ claims: [{ path: ['a'], value: [true] }] }) }],
  ['id: is required with claim_sets', { dcql_query: dcql({ claim_sets: [['a']] }) }],
  [
    'claim_sets: "b" is not one of the ids',
    { dcql_query: dcql({ claims: [{ id: 'a', path: ['a'] }], claim_sets: [['b']] }) },
  ],
  ['credential_sets[0].options: "b"', { dcql_query: { ...dcql(), credential_sets: [{ options: [['b']] }] } }],
  [
    'type: "openid_federation" is not supported; use did',
    { dcql_query: dcql({ trusted_authorities: [{ type: 'openid_federation', values: ['x'] }] }) },
  ],
  [
    'claims[0].filter: this service cannot',
    { dcql_query: dcql({ claims: [{ path: ['a'], filter: { const: true } }] }) },
  ],
  [
    'dcql_query.trusted_authorities: this service cannot',
    { dcql_query: { ...dcql(), trusted_authorities: [] } },
  ],
  ['fields[0].const: this service cannot', definition({ const: true })],
  ['input_descriptors[0].fields: this service cannot', definition({}, { fields: [] })],
  [
    'vct_values[19]: must be a string; and more',
    { dcql_query: dcql({ meta: { vct_values: Array(150_000).fill(1) } }) },
  ],
  [
    'limit of 2000 characters',
    { trust_anchors: [{ did: DID, trust_registry_uri: `https://h.example${'/'.repeat(2000)}x` }] },
  ],
  ['limit of 10000 instructions', definition({ filter: { pattern: '.{1,1000}'.repeat(6) } })],
  ['has a filter expression', definition({ path: ['$[?@.a]'] })],
  ['more than one ".."', definition({ path: ['$..a..b'] })],
  ['has a union', definition({ path: ['$[0,0][0,0]'] })],
  ['the JSONPath "a b" is not valid', definition({ path: ['a b'] })],
  ['no lookaround', definition({ filter: { pattern: '(?=a)' } })],
  ['filter.not: this service cannot enforce it', definition({ filter: { not: { const: 1 } } })],
  ['filter.const: null', definition({ filter: { const: null } })],
  ['predicate: this service cannot', definition({ predicate: 'required' })],
  ['submission_requirements: this service cannot', definition({}, {}, { submission_requirements: [] })],
  ['format.ldp_vc: this format is not supported', definition({}, { format: { ldp_vc: {} } })],
  [
    'sd-jwt_alg_values: must hold an algorithm that is supported',
    definition({}, { format: { 'vc+sd-jwt': { 'sd-jwt_alg_values': ['HS256'] } } }),
  ],
])('refused at creation: %s', async (cause, changes) => {
  expectRefusal(await create(changes), 400, 'invalid_request', cause);
});

describeVectors('dcql', ({ json }) => {
  test.each(json('index.json').files.filter(({ formats }) => formats))(
    '$file is taken if it asks for SD-JWT VCs and mdocs alone',
    async ({ file, formats }) => {
      const answer = await create({
        dcql_query: json(file),
        trusted_certificates: [{ certificate: (await ForeignCertificate.root()).pem }],
      });
      if (formats.every((format) => ['dc+sd-jwt', 'mso_mdoc'].includes(format)))
        expect(answer).toMatchObject({ status: 200, body: { dcql_query: json(file) } });
      else expectRefusal(answer, 400, 'invalid_request', 'is not supported; use vc+sd-jwt');
    },
  );
});
