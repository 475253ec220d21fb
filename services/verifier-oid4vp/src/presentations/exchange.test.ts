import { beforeAll, expect, test } from '@jest/globals';
import {
  bind,
  expectRefusal,
  ForeignIssuer,
  newSigner,
  startVerification,
  useMockServer,
  useStack,
} from '@svc-trust/testing';

const VIOLATED = 'presentation_submission_constraint_violated';
const stack = useStack();
const server = useMockServer();
let verifier, issuer;
beforeAll(async () => {
  [verifier, issuer] = await Promise.all([stack.verifier(), ForeignIssuer.on(server)]);
});

const claims = {
  name: 'Sample',
  age: 30,
  text: '12',
  tags: ['a', 'b'],
  'odd key': { deep: 1 },
  long: `${'a'.repeat(5000)}!`,
};
const descriptor = (id, fields, more) => ({ id, constraints: { fields, ...more } });
const mapOf = (...entries) => ({
  id: 's',
  definition_id: 'd',
  descriptor_map: entries.map(([id, path]) => ({ id, path, format: 'vc+sd-jwt' })),
});

async function start(descriptors, more) {
  return startVerification(verifier, {
    accepted_issuer_dids: [issuer.did],
    presentation_definition: { id: 'd', input_descriptors: descriptors, ...more },
  });
}

async function presentOne(only, { changes, binding, map = mapOf(['one', '$']), ...more } = {}) {
  const { request, submit } = await start([only], more);
  return submit({
    vp_token: await bind(await issuer.issue({ claims, ...changes }), request, binding),
    presentation_submission: map,
  });
}

test.each([
  [{ path: ['$.vct'], filter: { type: 'string', const: 'test-v1' } }, null],
  [{ path: ['$.none', "$['odd key'].deep"] }, null],
  [{ path: ['$.name', '$.age'], filter: { type: ['integer', 'null'] } }, null],
  [{ path: ['$..deep'], filter: { enum: [1, 2] } }, null],
  [{ path: ['$.tags[*]'], filter: { const: 'b' } }, null],
  [{ path: ['$.tags'], filter: { const: ['a', 'b'], description: 'both' } }, null],
  [{ path: ['$.name'], filter: { pattern: 'am\\w+$', const: null } }, null],
  [
    { path: ['$.age'], filter: { minimum: 30, maximum: 30, exclusiveMinimum: 29, exclusiveMaximum: 31 } },
    null,
  ],
  [{ path: ['$.none'], optional: true, filter: { const: 1 } }, null],
  [{ path: ['$.age'], optional: true, filter: { const: 1 } }, '$.age does not pass'],
  [{ path: ['$.none', '$.constructor'] }, '$.none or $.constructor is not disclosed'],
  [{ path: ['$.vct'], filter: { const: 'other' } }, '$.vct does not pass'],
  [{ path: ['$.age'], filter: { type: 'string' } }, 'does not pass'],
  [{ path: ['$.age'], filter: { enum: ['30'] } }, 'does not pass'],
  [{ path: ['$.age'], filter: { minimum: 31 } }, 'does not pass'],
  [{ path: ['$.age'], filter: { maximum: 29 } }, 'does not pass'],
  [{ path: ['$.age'], filter: { exclusiveMinimum: 30 } }, 'does not pass'],
  [{ path: ['$.age'], filter: { exclusiveMaximum: 30 } }, 'does not pass'],
  [{ path: ['$.text'], filter: { minimum: 10 } }, 'does not pass'],
  [{ path: ['$.age'], filter: { pattern: '.*' } }, 'does not pass'],
  // A backtracking engine would never finish this one.
  [{ path: ['$.long'], filter: { pattern: '^(a+)+$' } }, 'does not pass'],
])('the field %j: %s', async (field, cause) => {
  const answer = await presentOne(descriptor('one', [field]));
  if (cause) expectRefusal(answer, 400, VIOLATED, cause);
  else expect(answer).toMatchObject({ status: 200 });
});

test('several descriptors are answered by several credentials, and results are keyed by descriptor', async () => {
  const descriptors = [
    descriptor('person', [{ path: ['$.name'] }]),
    descriptor('boat', [{ path: ['$.pier'] }]),
    descriptor('age', [{ path: ['$.age'] }]),
  ];
  const submitWith = async (...entries) => {
    const { request, submit, read } = await start(descriptors);
    const vp_token = [
      await bind(await issuer.issue({ claims: { pier: 4 } }), request),
      await bind(await issuer.issue({ claims }), request),
    ];
    return {
      answer: await submit({ vp_token, presentation_submission: mapOf(...entries) }).set(
        'SVC-API-Version',
        '1',
      ),
      read,
    };
  };
  const { read } = await submitWith(['boat', '$[0]'], ['person', '$[1]'], ['age', '$[1]']);
  expect((await read()).wallet_response.credential_subject_data).toMatchObject({
    person: [{ name: 'Sample' }],
    boat: [{ pier: 4 }],
    age: [{ age: 30 }],
  });
  expectRefusal(
    (await submitWith(['boat', '$[0]'], ['person', '$[1]'])).answer,
    400,
    VIOLATED,
    'input descriptor "age"',
  );
  expectRefusal(
    (await submitWith(['boat', '$[1]'], ['person', '$[0]'], ['age', '$[1]'])).answer,
    400,
    VIOLATED,
    'credential "person"',
  );
  expectRefusal(
    (await submitWith(['boat', '$[0]'])).answer,
    400,
    'invalid_presentation_submission',
    'presentation 1',
  );
});

test.each([
  ['not JSON', 'not valid JSON'],
  [{ id: 's' }, 'descriptor_map: is required'],
  [{ ...mapOf(['one', '$']), definition_id: 'other' }, 'definition_id'],
  [mapOf(['other', '$']), 'no input descriptor "other"'],
  [mapOf(['one', '$[1]']), '$[1] is not one of'],
  [mapOf(['one', '$.a']), 'must be $ or'],
])('the presentation_submission %j is malformed', async (map, cause) => {
  expectRefusal(
    await presentOne(descriptor('one', []), { map }),
    400,
    'invalid_presentation_submission',
    cause,
  );
});

test('an array with a withheld item does not equal its disclosed part', async () => {
  const changes = { payload: { citizen: ['CH', { '...': 'withheld' }] } };
  const only = descriptor('one', [{ path: ['$.citizen'], filter: { const: ['CH'] } }]);
  expectRefusal(await presentOne(only, { changes }), 400, VIOLATED, '$.citizen');
});

test('large claims are searched, and a result that could not be stored is refused by its limit', async () => {
  const changes = { claims: { wide: Array(200_000).fill(0) } };
  expect((await presentOne(descriptor('one', [{ path: ['$.wide[*]'] }]), { changes })).status).toBe(200);
  const ids = Array.from({ length: 50 }, (_, index) => `d${index}`);
  const { request, submit } = await start(ids.map((id) => descriptor(id, [])));
  const fields = {
    vp_token: await bind(await issuer.issue(changes), request),
    presentation_submission: mapOf(...ids.map((id) => [id, '$'])),
  };
  expectRefusal(await submit(fields), 400, 'invalid_presentation_submission', '4 MiB');
});

test('a submission in single quotes is read', async () => {
  expect(
    (
      await presentOne(descriptor('one', []), {
        map: JSON.stringify(mapOf(['one', '$'])).replaceAll('"', "'"),
      })
    ).status,
  ).toBe(200);
});

test("key binding is required, and a credential's faults rank above a broken map", async () => {
  expectRefusal(
    await presentOne(descriptor('one', []), { binding: { unbound: true } }),
    400,
    'holder_binding_mismatch',
  );
  expectRefusal(
    await presentOne(descriptor('one', []), { changes: { status: 1 }, map: 'broken' }),
    400,
    'credential_revoked',
  );
});

test('algorithm lists admit Ed25519, and are enforced at every level', async () => {
  const lists = (sd, kb) => ({
    format: { 'dc+sd-jwt': { 'sd-jwt_alg_values': [sd], 'kb-jwt_alg_values': [kb] } },
  });
  const changes = { header: { kid: '#ed' }, signer: issuer.keys.ed, holder: newSigner('EdDSA') };
  expect(
    (await presentOne({ ...descriptor('one', []), ...lists('EdDSA', 'Ed25519') }, { changes })).status,
  ).toBe(200);
  expectRefusal(
    await presentOne(descriptor('one', []), { changes, ...lists('ES256', 'ES256') }),
    400,
    'malformed_credential',
    'alg',
  );
  expectRefusal(
    await presentOne(descriptor('one', []), lists('EdDSA', 'ES256')),
    400,
    VIOLATED,
    'sd-jwt_alg_values',
  );
  expectRefusal(
    await presentOne(descriptor('one', [], lists('ES256', 'EdDSA'))),
    400,
    VIOLATED,
    'kb-jwt_alg_values',
  );
});

test('limit_disclosure: required refuses more than was asked', async () => {
  const strict = descriptor('one', [{ path: ['$.name'] }], { limit_disclosure: 'required' });
  expectRefusal(await presentOne(strict), 400, VIOLATED, '["age"], which no field asks for');
  expect((await presentOne(strict, { changes: { claims: { name: 'A' } } })).status).toBe(200);
});
