import { describe, expect, test } from '@jest/globals';
import { validate } from '@svc-trust/validation';
import { withClaimsOf } from '../presentations/read-claims';
import { stepsFor, verificationFor } from '../presentations/steps';
import { configFile } from './clients';

const CLIENT = {
  id: 'shop',
  secret: 'a'.repeat(16),
  name: 'Shop',
  redirect_uris: ['https://shop.example/back'],
  scopes: ['a'],
};
const query = (id, claims, more) => ({
  id,
  format: 'dc+sd-jwt',
  meta: { vct_values: ['v'] },
  claims,
  ...more,
});
const asking = (...credentials) => ({
  accepted_issuer_dids: ['did:web:a.example'],
  dcql_query: { credentials },
});
const SCOPE = { verification: asking(query('id', [{ path: ['name'] }])), claims: { name: ['name'] } };

const read = (scopes, client) =>
  validate(configFile, { clients: [{ ...CLIENT, ...client }], scopes }, 'the file');

test.each([
  [{ redirect_uris: ['http://shop.example/back'] }, 'clients[0].redirect_uris[0]: must be https'],
  [{ redirect_uris: ['https://shop.example/*'] }, 'must be one exact URL'],
  [{ redirectUris: [] }, 'the nearest known one is redirect_uris'],
  [{ secret: 'short' }, 'clients[0].secret: must be at least 16'],
  [{ scopes: ['a', 'b'] }, 'clients[0].scopes: "b" is not one of the scopes ["a"]'],
  [{ scopes: ['openid'] }, 'must name one of the scopes'],
])('a client with %j is refused', (client, fault) => {
  expect(() => read({ a: SCOPE }, client)).toThrow(fault);
});

test.each([
  [{ claims: { name: ['nmae'] } }, 'scopes.a.claims.name: the query does not ask for ["nmae"]'],
  [{ claims: { name: '$.name' } }, 'must be an array of names, such as ["name"]'],
  [{ claims: { sub: ['name'] } }, 'belongs to the ID token itself'],
  [
    { claims: { name: { path: ['name'], credential: 'other' } } },
    'no credential query "other" asks for ["name"]',
  ],
  [
    { claims: { name: { path: ['name'], optional: true } }, subject_claims: ['name'] },
    'could not be told apart',
  ],
  [{ subject_claims: ['number'] }, 'subject_claims[0]: the query does not ask for ["number"]'],
  [
    { verification: { ...SCOPE.verification, redirect_uri: 'https://a.example' } },
    'is set by the sign-in service',
  ],
  [
    { verification: asking(query('id', undefined, { require_cryptographic_holder_binding: false })) },
    'a copy of a credential',
  ],
  [{ verification: { accepted_issuer_dids: [] } }, 'needs either dcql_query or presentation_definition'],
  ...[['ns', 'age_over_18'], ['age_equal_or_over']].flatMap((path) =>
    [{}, { parent: [path[0]] }].map((claims) => [
      { verification: asking(query('id', [{ path }])), claims },
      'an answer of false would sign in',
    ]),
  ),
  [
    {
      verification: {
        presentation_definition: {
          input_descriptors: [{ id: 'id', constraints: { fields: [{ path: ['$.age_over_18'] }] } }],
        },
      },
    },
    'an answer of false would sign in',
  ],
  [{ claims: { age_over_18: { path: ['name'], values: ['true'] } } }, 'values: must be true or false'],
  [{ verification: undefined }, 'scopes.a.verification: is required'],
])('a scope with %j is refused', (scope, fault) => {
  expect(() => read({ a: { ...SCOPE, ...scope } })).toThrow(fault);
});

describe('a claim that must have a value', () => {
  const claimsFrom = (asked, claims, disclosed) =>
    withClaimsOf(
      read({ a: { verification: asking(query('id', asked)), claims } }).scopes,
      { id: [disclosed] },
      {},
    );

  test.each([
    ['by its own name', ['adult'], 'age_over_18', { adult: false }],
    ['by its path', ['ns', 'age_over_21'], 'adult', { ns: { age_over_21: false } }],
    ["by the PID's path", ['age_equal_or_over', '18'], 'adult', { age_equal_or_over: { 18: false } }],
    ['as text', ['age_over_18'], 'age_over_18', { age_over_18: 'false' }],
  ])('is checked when it is an age %s, though the query names no value', (_, path, name, disclosed) => {
    expect(() => claimsFrom([{ path }], { [name]: path }, disclosed)).toThrow('none of the required values');
  });

  test("is checked for the query's values again, and for its own", () => {
    const path = ['role'];
    expect(() => claimsFrom([{ path, values: ['staff'] }], { role: path }, { role: 'guest' })).toThrow(
      'required values',
    );
    expect(() => claimsFrom([{ path }], { role: { path, values: ['staff'] } }, { role: 'guest' })).toThrow(
      'required values',
    );
    expect(() => claimsFrom([{ path }], { role: path }, {})).toThrow('was not disclosed');
  });

  test('passes as false only where the file says so', () => {
    const path = ['age_over_18'];
    expect(() =>
      claimsFrom([{ path, values: [true, false] }], { age_over_18: path }, { age_over_18: false }),
    ).toThrow('required values');
    expect(
      claimsFrom([{ path }], { age_over_18: { path, values: [true, false] } }, { age_over_18: false }),
    ).toEqual({ age_over_18: false });
  });
});

test('a scope knows what the wallet is asked for and the site does not get', () => {
  const verification = asking(query('id', [{ path: ['name'] }, { path: ['birth_date'] }]));
  expect(read({ a: { ...SCOPE, verification } }).scopes[0].withheld).toEqual([['birth_date']]);
});

test('scopes share a presentation only if they trust the same issuers, and each stays required', () => {
  const either = {
    ...asking(query('b'), query('c')).dcql_query,
    credential_sets: [{ options: [['b'], ['c']] }],
  };
  const { scopes } = read({
    a: SCOPE,
    other: { verification: { ...asking(query('d')), accepted_issuer_dids: ['did:web:b.example'] } },
    either: { verification: { ...SCOPE.verification, dcql_query: either } },
    sameId: SCOPE,
  });
  const steps = stepsFor(scopes);
  expect(steps.map((step) => step.map(({ name }) => name))).toEqual([['a', 'either'], ['other'], ['sameId']]);
  expect(verificationFor(steps[0]).dcql_query.credential_sets).toEqual([
    { options: [['id']] },
    { options: [['b'], ['c']] },
  ]);
});
