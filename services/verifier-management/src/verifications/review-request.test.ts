import { beforeAll, expect, test } from '@jest/globals';
import {
  credentialQuery,
  dcql,
  expectRefusal,
  startVerification,
  useStack,
  VERIFICATIONS,
} from '@svc-trust/testing';

const [ISSUER, OTHER] = ['did:webvh:a:issuer.example', 'did:web:other.example'];
const stack = useStack();
let verifier;
beforeAll(async () => {
  verifier = await stack.verifier();
});

const SOUND = { accepted_issuer_dids: [ISSUER], jwt_secured_authorization_request: true, dcql_query: dcql() };
const create = (changes) => verifier.management.api.post(VERIFICATIONS).send({ ...SOUND, ...changes });
const claims = (...list) => ({ dcql_query: dcql({ claims: list }) });
const many = (count) => Array.from({ length: count }, (_, index) => credentialQuery({ id: `q${index}` }));
const algorithms = (...names) => ({ 'vc+sd-jwt': { 'sd-jwt_alg_values': names } });
const definition = (field, descriptor, top) => ({
  dcql_query: undefined,
  presentation_definition: {
    input_descriptors: [{ id: 'id', constraints: { fields: [{ path: ['$.a'], ...field }] }, ...descriptor }],
    ...top,
  },
});

test.each([
  ['a signed request', {}],
  ['the strict profile', { profile: 'oid4vp-1.0' }],
  ['names with unusual characters', claims({ path: ['https://h.example/role'] }, { path: ['$price', '18'] })],
  ['20 credentials', { dcql_query: { credentials: many(20) } }],
  [
    '50 alternatives',
    { dcql_query: { credentials: many(50), credential_sets: [{ options: many(50).map(({ id }) => [id]) }] } },
  ],
  [
    'one claim twice, in alternatives',
    {
      dcql_query: dcql({
        claims: [1, 2].map((value) => ({ id: `c${value}`, path: ['a'], values: [value] })),
        claim_sets: [['c1'], ['c2']],
      }),
    },
  ],
  [
    '30 sets that one credential satisfies',
    {
      dcql_query: {
        credentials: many(31),
        credential_sets: many(30).map(({ id }) => ({ options: [[id], ['q30']] })),
      },
    },
  ],
  ['equal bounds', definition({ filter: { type: 'number', minimum: 18, maximum: 18 } })],
  [
    'an authority that an anchor may vouch for',
    {
      trust_anchors: [{ did: ISSUER, trust_registry_uri: 'https://trust.example' }],
      dcql_query: dcql({ trusted_authorities: [{ type: 'did', values: [OTHER] }] }),
    },
  ],
])('has no warnings: %s', async (_, changes) => {
  expect((await create(changes).expect(200)).body).not.toHaveProperty('warnings');
});

test.each([
  [
    'claims[0].path: "$.given_name" is JSONPath, but DCQL lists plain names; write ["given_name"]',
    claims({ path: ['$.given_name'] }),
  ],
  ['write ["address","lines",0]', claims({ path: ['$.address.lines[0]'] })],
  ['write ["a b",null]', claims({ path: ["$['a b'][*]"] })],
  ['write ["given_name"]', claims({ path: ['$', 'given_name'] })],
  ['path: must be an array of names, such as ["address","street"]', claims({ path: '$.address.street' })],
  ['must start with a name', claims({ path: [0] })],
  ['a part of SD-JWT itself', claims({ path: ['_sd'] })],
  ['none of them is in accepted_issuer_dids', claims({ path: ['iss'], values: [OTHER] })],
  ['asked for twice, with other values', claims({ path: ['a'], values: [1] }, { path: ['a'], values: [2] })],
  [
    'trusted_authorities: none of its values',
    { dcql_query: dcql({ trusted_authorities: [{ type: 'did', values: [OTHER] }] }) },
  ],
  ['needs 21 presentations, but may hold 20', { dcql_query: { credentials: many(21) } }],
  [
    'needs 21 presentations',
    {
      dcql_query: { credentials: many(21), credential_sets: many(21).map(({ id }) => ({ options: [[id]] })) },
    },
  ],
  [
    'accepted_issuer_dids[0]: the DID "did:example:a" is of none of the methods',
    { accepted_issuer_dids: ['did:example:a'] },
  ],
  ['is not of the form did:tdw', { accepted_issuer_dids: ['did:webvh:h.example'] }],
  [
    'trust_anchors[0].did',
    {
      accepted_issuer_dids: [],
      trust_anchors: [{ did: 'did:example:a', trust_registry_uri: 'https://h.example' }],
    },
  ],
  ['"true" fails its other keywords', definition({ filter: { type: 'boolean', const: 'true' } })],
  ['[1,2] fails its other keywords', definition({ filter: { type: 'string', enum: [1, 2] } })],
  ['a bound passes only numbers', definition({ filter: { type: 'string', minimum: 18 } })],
  ['a pattern passes only strings', definition({ filter: { type: 'number', pattern: '1' } })],
  [
    'filter: none of its values is in accepted_issuer_dids',
    definition({ path: ['$.iss'], filter: { const: OTHER } }),
  ],
  ['vct is always text', definition({ path: ['$.vct'], filter: { type: 'array' } })],
  ['must start with a name, as in $.given_name', definition({ path: ['$[0].given_name'] })],
  [
    '$.vct is asked for twice',
    definition(
      {},
      { constraints: { fields: ['a', 'b'].map((vct) => ({ path: ['$.vct'], filter: { const: vct } })) } },
    ),
  ],
  ['with nothing inside', claims({ path: ['vct', 'name'] })],
  [
    '["a"] is asked for twice',
    {
      dcql_query: dcql({
        claims: [1, 2].map((value) => ({ id: `c${value}`, path: ['a'], values: [value] })),
        claim_sets: [['c1', 'c2']],
      }),
    },
  ],
  [
    'an answer needs 21',
    {
      dcql_query: {
        credentials: many(42),
        credential_sets: many(21).map((_, at) => ({ options: [[`q${at}`], [`q${at + 21}`]] })),
      },
    },
  ],
  ['lower bound', definition({ filter: { minimum: 18, exclusiveMaximum: 18 } })],
  [
    'no algorithm is in every',
    definition({}, { format: algorithms('ES256') }, { format: algorithms('Ed25519') }),
  ],
])('nothing can satisfy it, so it is refused: %s', async (cause, changes) => {
  expectRefusal(await create(changes), 400, 'invalid_request', cause);
});

const IMPOSSIBLE = { id: 'x', path: ['$.a'] };
test.each([
  ['the request is unsigned, and strict wallets refuse it', { jwt_secured_authorization_request: undefined }],
  ['has a dcql_query too', { ...definition(), dcql_query: dcql() }],
  ['accepted_issuer_dids[1]: the DID "did:example:a"', { accepted_issuer_dids: [ISSUER, 'did:example:a'] }],
  ['for a nested claim write ["address","street"]', claims({ path: ['address.street'] })],
  ['write ["nationalities",null]', claims({ path: ['nationalities', '*'] })],
  ['wallets may ignore the second', claims({ path: ['a'] }, { path: ['a'] })],
  ['spaces around it', { dcql_query: dcql({ meta: { vct_values: ['pass '] } }) }],
  [
    'is JSONPath',
    { dcql_query: dcql({ claims: [IMPOSSIBLE, { id: 'y', path: ['a'] }], claim_sets: [['x'], ['y']] }) },
  ],
  [
    'credentials[1].claims[0].path',
    {
      dcql_query: {
        credentials: [credentialQuery(), credentialQuery({ id: 'other', claims: [IMPOSSIBLE] })],
        credential_sets: [{ options: [['id'], ['other']] }],
      },
    },
  ],
  ['no value can pass it', definition({ optional: true, filter: { type: 'string', const: 1 } })],
  [
    'a path into a W3C credential',
    definition({ path: ['$.credentialSubject.a', '$.vc.credentialSubject.a'] }),
  ],
])('is created, with a warning: %s', async (warning, changes) => {
  expect((await create(changes).expect(200)).body.warnings).toEqual([expect.stringContaining(warning)]);
});

test('an issuer outside ACCEPTED_REGISTRY_HOSTS gets a warning', async () => {
  const { management } = await stack.verifier({ ACCEPTED_REGISTRY_HOSTS: 'localhost' }, verifier.identity);
  expect((await management.api.post(VERIFICATIONS).send(SOUND)).body.warnings).toEqual([
    expect.stringContaining('"issuer.example" is not in ACCEPTED_REGISTRY_HOSTS'),
  ]);
});

test("a definition's algorithms that are not verified are echoed, named, and kept from the wallet", async () => {
  const format = algorithms('ES256K', 'ES256');
  const { created, request } = await startVerification(verifier, { ...SOUND, ...definition({}, { format }) });
  expect(
    [created, request].map(
      ({ presentation_definition }) => presentation_definition.input_descriptors[0].format,
    ),
  ).toEqual([format, algorithms('ES256')]);
  expect(created.warnings).toEqual([expect.stringContaining('["ES256K"] is not verified')]);
});
