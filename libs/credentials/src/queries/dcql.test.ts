import { expect, test } from '@jest/globals';
import { describeVectors } from '@svc-trust/testing';
import { DcqlQuery } from 'dcql';
import fc from 'fast-check';
import { matchCredentialQuery, Refusal, selectClaims } from '../index';

describeVectors('dcql', ({ json }) => {
  const { credential, cases, derivedCases } = json('claims_path_pointer.json');
  test.each([...cases, ...derivedCases])('the claims path $path', ({ path, expected = [] }) => {
    expect(selectClaims(credential, path)).toEqual(expected);
  });
});

test('a path does not find what objects inherit', () => {
  expect(
    [['constructor'], ['__proto__'], ['list', 'length']].flatMap((path) => selectClaims({ list: [] }, path)),
  ).toEqual([]);
});

test('the dcql package agrees on which claims satisfy a query', () => {
  const leaf = fc.constantFrom('x', 'y', 1, 2, true);
  const claims = fc.record(
    {
      a: leaf,
      b: fc.record({ c: leaf }, { requiredKeys: [] }),
      d: fc.array(leaf, { minLength: 1, maxLength: 3 }),
    },
    { requiredKeys: [] },
  );
  const path = fc.constantFrom(['a'], ['b', 'c'], ['d', 0], ['d', 1], ['d', null]);
  const claim = fc.record(
    { path, values: fc.array(leaf, { minLength: 1, maxLength: 3 }) },
    { requiredKeys: ['path'] },
  );
  const sets = fc.option(
    fc.array(fc.subarray(['0', '1', '2'], { minLength: 1 }), { minLength: 1, maxLength: 3 }),
    { nil: undefined },
  );
  const verdicts = new Set();

  fc.assert(
    fc.property(claims, fc.tuple(claim, claim, claim), sets, (held, asked, claim_sets) => {
      const query = JSON.parse(
        JSON.stringify({
          id: 'q',
          format: 'dc+sd-jwt',
          meta: { vct_values: ['v'] },
          claims: asked.map((one, id) => ({ ...one, id: String(id) })),
          claim_sets,
        }),
      );
      const credential = {
        credential_format: 'dc+sd-jwt',
        vct: 'v',
        claims: JSON.parse(JSON.stringify(held)),
        cryptographic_holder_binding: true,
      };
      const satisfied = DcqlQuery.query(DcqlQuery.parse({ credentials: [query] }), [
        credential,
      ]).can_be_satisfied;
      const match = expect(() =>
        matchCredentialQuery(query, { type: 'v', indexedClaims: credential.claims }),
      );
      (satisfied ? match.not : match).toThrow(Refusal);
      verdicts.add(satisfied);
    }),
    { seed: 4, numRuns: 400 },
  );
  expect(verdicts.size).toBe(2);
});
