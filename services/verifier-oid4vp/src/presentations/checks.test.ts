import { beforeAll, describe, expect, test } from '@jest/globals';
import { StatusList } from '@svc-trust/credentials';
import { exportPublicJwk } from '@svc-trust/crypto';
import { WEBVH } from '@svc-trust/did';
import { encodeBase64urlJson } from '@svc-trust/encoding';
import {
  bind,
  credentialQuery,
  dcql,
  digestOf,
  disclosureOf,
  expectRefusal,
  expectVerdict,
  ForeignIssuer,
  newSigner,
  nowSec,
  scratchFile,
  sleep,
  startVerification,
  times,
  useMockServer,
  useStack,
} from '@svc-trust/testing';
import { signTrustStatement } from '@svc-trust/trust';
import fc from 'fast-check';

const stack = useStack();
const server = useMockServer();
let verifier, shared;
beforeAll(async () => {
  [verifier, shared] = await Promise.all([stack.verifier(), ForeignIssuer.on(server)]);
});

/** Presents a credential with a sound key binding, unless `binding` spoils it. */
async function present(
  credential,
  { binding, spoil = (token) => token, issuer = shared, on = verifier, ...body } = {},
) {
  const { request, submit, read } = await startVerification(on, {
    accepted_issuer_dids: [issuer.did],
    dcql_query: dcql(),
    ...body,
  });
  const answer = await submit({
    vp_token: { id: [spoil(await bind(credential, request, binding))] },
    state: request.state,
  });
  return { answer, result: await read() };
}

test('a valid presentation gives the issuer-signed claims and the disclosed ones', async () => {
  const credential = await shared.issue();
  const { result } = await present({ ...credential, disclosures: credential.disclosures.slice(0, 1) });
  const signed = JSON.parse(Buffer.from(credential.jwt.split('.')[1], 'base64url'));
  expect(result.wallet_response).toEqual({
    error_code: null,
    error_description: null,
    credential_subject_data: { id: [{ ...signed, given_name: 'Sample' }] },
  });
});

const bareHolder = newSigner();
test.each([
  ['typ vc+sd-jwt', { header: { typ: 'vc+sd-jwt' } }],
  ['a kid that is a fragment', { header: { kid: '#assert' } }],
  ['a kid that is a bare name', { header: { kid: 'assert' } }],
  ['a bare JWK in cnf', { holder: bareHolder, payload: { cnf: exportPublicJwk(bareHolder.publicKey) } }],
  ['no status', { payload: { status: undefined } }],
  ['an nbf within the clock skew', { payload: { nbf: nowSec() + 55 } }],
  ['a jwk in the key binding header', {}, { header: { jwk: exportPublicJwk(newSigner().publicKey) } }],
  ['1,000 disclosures', { claims: { given_name: 'A', ...Array(999).fill(0) } }],
])('accepted: %s', async (_, changes, binding = {}) => {
  expectVerdict(await present(await shared.issue(changes), { binding }), null);
});

describe('the error table', () => {
  const past = nowSec() - 10;
  const asDisclosure = (name, value) => ({
    claims: { given_name: 'A', [name]: value },
    payload: { [name]: undefined },
  });
  const extra = (token) => token.replace('~', `~${disclosureOf('admin', true)}~`);

  test.each(
    [
      ['malformed_credential', 'no "~"', {}, { spoil: (token) => token.split('~')[0] }],
      [
        'malformed_credential',
        'must end in "~"',
        {},
        { binding: { unbound: true }, spoil: (token) => token.slice(0, -1) },
      ],
      ['malformed_credential', 'not a string', {}, { spoil: () => ({}) }],
      ['malformed_credential', 'typ is "JWT"', { header: { typ: 'JWT' } }],
      ['malformed_credential', 'alg is "none"', { header: { alg: 'none' } }],
      ['malformed_credential', 'alg is "EdDSA"', { header: { kid: '#ed' }, signer: newSigner('EdDSA') }],
      ['malformed_credential', '("admin") is not referenced', {}, { spoil: extra }],
      ['malformed_credential', 'limit of 1000 disclosures', { claims: Array(1001).fill(0) }],
      ['malformed_credential', 'exp of the credential must be a number', { payload: { exp: 'soon' } }],
      ...['iss', 'nbf', 'exp', 'cnf', 'vct', 'status'].map((name) => [
        'malformed_credential',
        `"${name}" must not be a disclosure`,
        asDisclosure(name, 1),
      ]),
      [
        'issuer_not_accepted',
        'not in accepted_issuer_dids',
        {},
        { accepted_issuer_dids: ['did:web:other.example'] },
      ],
      [
        'public_key_of_issuer_unresolvable',
        'none of the methods',
        { payload: { iss: 'did:example:a' } },
        { accepted_issuer_dids: ['did:example:a', 'did:web:other.example'] },
      ],
      ['credential_invalid', 'it has no kid', { header: { kid: undefined } }],
      ['credential_invalid', '"#auth" is not an assertionMethod key', { header: { kid: '#auth' } }],
      ['credential_invalid', 'signature does not match', { signer: newSigner() }],
      ['credential_invalid', 'status value 3', { status: 3 }],
      ['jwt_expired', '(exp)', { payload: { exp: past } }],
      ['jwt_premature', '(nbf)', { payload: { nbf: nowSec() + 3600 } }],
      ['jwt_premature', '(iat)', { payload: { iat: 1e300 } }],
      ['missing_nonce', 'no nonce', {}, { binding: { payload: { nonce: undefined } } }],
      ['holder_binding_mismatch', 'no key binding JWT', {}, { binding: { unbound: true } }],
      ['holder_binding_mismatch', 'not signed by the holder key', {}, { binding: { signer: newSigner() } }],
      ['holder_binding_mismatch', 'no holder key', { payload: { cnf: undefined } }],
      ['holder_binding_mismatch', 'typ "JWT"', {}, { binding: { header: { typ: 'JWT' } } }],
      ['holder_binding_mismatch', 'alg "EdDSA"', { holder: newSigner('EdDSA') }],
      [
        'holder_binding_mismatch',
        'aud "did:example:other"',
        {},
        { binding: { payload: { aud: 'did:example:other' } } },
      ],
      ['holder_binding_mismatch', 'another nonce', {}, { binding: { payload: { nonce: 'other' } } }],
      [
        'holder_binding_mismatch',
        'sd_hash',
        {},
        { spoil: (token) => token.split('~').toSpliced(2, 1).join('~') },
      ],
      ['holder_binding_mismatch', 'limit is 120 s', {}, { binding: { payload: { iat: past - 120 } } }],
      ['holder_binding_mismatch', 's off', {}, { binding: { payload: { iat: nowSec() + 3600 } } }],
      ['credential_revoked', 'revoked (index', { status: 1 }],
      ['credential_suspended', 'suspended (index', { status: 2 }],
      ['unresolvable_status_list', 'no status_list', { payload: { status: { other: {} } } }],
      ['unresolvable_status_list', 'status null', { payload: { status: null } }],
      [
        'unresolvable_status_list',
        'not an https URL',
        { payload: { status: { status_list: { idx: 0, uri: 'list' } } } },
      ],
      ['invalid_presentation_submission', '["given_name"] is not disclosed', { claims: { age: 1 } }],
      ['invalid_presentation_submission', 'vct "other"', { payload: { vct: 'other' } }],
      // Where several checks fail, the first row decides.
      [
        'malformed_credential',
        'not referenced',
        { signer: newSigner() },
        { spoil: extra, accepted_issuer_dids: ['did:web:other.example'] },
      ],
      ['credential_invalid', 'status value', { status: 3, payload: { exp: past } }],
      ['jwt_expired', 'expired', { status: 1, payload: { exp: past } }, { binding: { unbound: true } }],
      ['missing_nonce', 'nonce', {}, { binding: { payload: { nonce: undefined }, signer: newSigner() } }],
      ['holder_binding_mismatch', 'key binding', { status: 1 }, { binding: { unbound: true } }],
      ['credential_revoked', 'revoked', { status: 1, claims: { age: 1 } }],
    ].map(([code, cause, changes, options = {}]) => [code, cause, changes, options]),
  )('%s: %s', async (code, cause, changes, options) => {
    const outcome = await present(await shared.issue(changes), options);
    expectVerdict(outcome, code, cause);
    expect(outcome.answer.body.detail).toMatch(/^credential "id": /);
  });

  test.each([
    ['HTTP 404', (issuer) => server.routes.delete(`${issuer.path}/did.jsonl`)],
    [
      'rule "scid"',
      (issuer) =>
        server.routes.set(
          `${issuer.path}/did.jsonl`,
          server.routes.get(`${issuer.path}/did.jsonl`).replace('false', 'true'),
        ),
    ],
    [
      'is that of',
      (issuer) =>
        server.routes.set(`${issuer.path}/did.jsonl`, server.routes.get(`${shared.path}/did.jsonl`)),
    ],
    ['deactivated', (issuer) => issuer.updateDid({ deactivated: true })],
  ])('public_key_of_issuer_unresolvable: %s', async (cause, spoil) => {
    const issuer = await ForeignIssuer.on(server);
    await spoil(issuer);
    expectVerdict(
      await present(await issuer.issue(), { issuer }),
      'public_key_of_issuer_unresolvable',
      cause,
    );
  });

  const answering = (route) => (issuer) => server.routes.set(`${issuer.path}/list`, route);
  test.each([
    ['HTTP 500', answering((_, res) => res.writeHead(500).end())],
    ['not its own URL', answering((_, res) => res.writeHead(302, { location: shared.listUrl }).end())],
    ['not a JWT', answering('{}')],
    ['a web page', answering('<!DOCTYPE html>')],
    ['limit of 204800 bytes', answering('a'.repeat(204_801))],
    ['expired', (issuer) => issuer.publishList({ exp: nowSec() - 1 })],
    ['its sub', (issuer) => issuer.publishList({ sub: shared.listUrl })],
    ['its iss', (issuer) => issuer.publishList({}, shared.signerFor())],
    ['is not a key of', (issuer) => issuer.publishList({ iss: undefined }, shared.signerFor())],
    [
      'signature does not match',
      (issuer) => issuer.publishList({}, { ...issuer.signerFor(), signer: newSigner() }),
    ],
    ['no index 0', (issuer) => Object.assign(issuer, { list: StatusList.empty(2, 0) }).publishList()],
    ['1 MiB', (issuer) => Object.assign(issuer, { list: StatusList.empty(8, 2 ** 20 + 1) }).publishList()],
  ])('unresolvable_status_list, and never a revocation or an earlier answer: %s', async (cause, spoil) => {
    const issuer = await ForeignIssuer.on(server);
    const credential = await issuer.issue();
    expectVerdict(await present(credential, { issuer }), null);
    await spoil(issuer);
    const outcome = await present(credential, { issuer });
    expectVerdict(outcome, 'unresolvable_status_list', cause);
    expect(outcome.answer.body.detail).toContain(issuer.listUrl);
  });

  test("a stranger's key does not pass under a trusted iss, and the stranger's URLs are never fetched", async () => {
    const stranger = await ForeignIssuer.on(server);
    expectVerdict(
      await present(await stranger.issue({ payload: { iss: shared.did } })),
      'credential_invalid',
      'is not a key of',
    );
    expectVerdict(await present(await stranger.issue()), 'issuer_not_accepted');
    expect(server.requestsTo(stranger.path)).toEqual([]);
  });

  test('the first row decides across presentations too', async () => {
    const { request, submit } = await startVerification(verifier, {
      accepted_issuer_dids: [shared.did],
      dcql_query: dcql({ multiple: true }),
    });
    const tokens = [
      await bind(await shared.issue({ status: 1 }), request),
      await bind(await shared.issue({ payload: { exp: past } }), request),
    ];
    expectRefusal(await submit({ vp_token: { id: tokens } }), 400, 'jwt_expired', 'credential "id"[1]');
  });
});

describe('freshness', () => {
  test('a revocation bites at once; an unchanged list is revalidated, and the DID is cached', async () => {
    const issuer = await ForeignIssuer.on(server, WEBVH);
    const credential = await issuer.issue();
    for (let round = 0; round < 2; round++) expectVerdict(await present(credential, { issuer }), null);
    await issuer.setStatus(credential.idx, 1);
    expectVerdict(await present(credential, { issuer }), 'credential_revoked');
    expect(server.requestsTo(`${issuer.path}/list`).map(({ headers }) => 'if-none-match' in headers)).toEqual(
      [false, true, true],
    );
    expect(server.requestsTo(`${issuer.path}/did.jsonl`)).toHaveLength(1);
  });

  test('concurrent verifications share requests for the list', async () => {
    const issuer = await ForeignIssuer.on(server);
    const [credential, serve] = [await issuer.issue(), server.routes.get(`${issuer.path}/list`)];
    server.routes.set(`${issuer.path}/list`, (request, res) => sleep(100).then(() => serve(request, res)));
    const started = await times(30, () =>
      startVerification(verifier, { accepted_issuer_dids: [issuer.did], dcql_query: dcql() }),
    );
    await Promise.all(
      started.map(async ({ request, submit }) =>
        submit({ vp_token: { id: await bind(credential, request) } }).expect(200),
      ),
    );
    expect(server.requestsTo(`${issuer.path}/list`).length).toBeLessThan(20);
  });

  test('a new key is found at once, and unknown keys cause one fetch a second', async () => {
    const issuer = await ForeignIssuer.on(server);
    expectVerdict(await present(await issuer.issue(), { issuer }), null);
    issuer.keys.next = newSigner();
    await issuer.updateDid();
    expectVerdict(
      await present(await issuer.issue({ header: { kid: '#next' }, signer: issuer.keys.next }), { issuer }),
      null,
    );
    await times(20, async (index) =>
      present(await issuer.issue({ header: { kid: `#guess${index}` } }), { issuer }),
    );
    const fetches = server.requestsTo(`${issuer.path}/did.jsonl`).map(({ at }) => at);
    expect(fetches.length).toBeLessThanOrEqual(2 + (fetches.at(-1) - fetches[0]) / 1000);
  });

  test("STATUS_LIST_CACHE_TTL_MILLI keeps a list, but no longer than the list's own ttl; client metadata can allow Ed25519", async () => {
    const formats = {
      'dc+sd-jwt': { 'sd-jwt_alg_values': ['ES256', 'Ed25519'], 'kb-jwt_alg_values': ['EdDSA'] },
    };
    const on = await stack.verifier({
      STATUS_LIST_CACHE_TTL_MILLI: '600000',
      OPENID_CLIENT_METADATA_FILE: scratchFile({ vp_formats_supported: formats }),
    });
    for (const [ttl, fetches] of [
      [undefined, 1],
      [0, 2],
    ]) {
      const issuer = await ForeignIssuer.on(server);
      await issuer.publishList({ ttl });
      const credential = await issuer.issue({
        header: { kid: '#ed' },
        signer: issuer.keys.ed,
        holder: newSigner('EdDSA'),
      });
      for (let round = 0; round < 2; round++) expectVerdict(await present(credential, { issuer, on }), null);
      expect(server.requestsTo(`${issuer.path}/list`)).toHaveLength(fetches);
    }
  });
});

describe('trust anchors', () => {
  async function anchorWith(statements, issuer = shared) {
    const anchor = await ForeignIssuer.on(server, WEBVH);
    const path = `${anchor.path}/api/v1/truststatements/${encodeURIComponent(issuer.did)}`;
    const publish = async (list) => {
      const items = list.map(async ({ signer = anchor.signerFor(), raw, status = 0, ...changes }) => {
        const sound = {
          format: 'vc+sd-jwt',
          type: 'TrustStatementIssuanceV1',
          subject: issuer.did,
          claims: { canIssue: 'test-v1' },
          issuedAt: new Date(),
        };
        return (
          raw?.(anchor) ??
          signTrustStatement({ ...sound, status: await anchor.newEntry(status), ...changes }, signer)
        );
      });
      server.routes.set(path, JSON.stringify(await Promise.all(items)));
    };
    await publish(statements);
    const check = async (more) =>
      present(await issuer.issue(), {
        accepted_issuer_dids: [],
        trust_anchors: [{ did: anchor.did, trust_registry_uri: `${server.url}${anchor.path}/`, ...more }],
      });
    return { anchor, path, publish, check };
  }
  const identity = { type: 'TrustStatementMetadataV1', claims: { orgName: { en: 'A' } } };

  describe.each(['vc+sd-jwt', 'ldp_vc'])('with %s statements', (format) => {
    test('an issuance statement vouches; an identity statement only where that is all that is required', async () => {
      expectVerdict(
        await (await anchorWith([{ raw: () => 'junk' }, { format, status: 1 }, { format }])).check(),
        null,
      );
      const { check } = await anchorWith([{ format, ...identity }]);
      expectVerdict(
        await check(),
        'issuer_not_accepted',
        'no active TrustStatementIssuanceV1 with canIssue "test-v1"',
      );
      expectVerdict(await check({ require: 'identity' }), null);
    });

    test.each([
      ['is for another type', () => ({ claims: { canIssue: 'other' } }), 'canIssue'],
      ['is about someone else', () => ({ subject: 'did:example:other' }), 'canIssue'],
      ['is signed by the issuer itself', () => ({ signer: shared.signerFor() }), 'canIssue'],
      ['names no organisation', () => ({ ...identity, claims: {} }), 'no orgName'],
      ['has ended', () => ({ validUntil: new Date(Date.now() - 1000) }), 'expired'],
      ['has not begun', () => ({ validFrom: new Date(Date.now() + 3_600_000) }), 'not valid before'],
      [
        'is forged',
        ({ anchor }) => ({ signer: { ...anchor.signerFor(), signer: newSigner() } }),
        'signature does not match',
      ],
    ])('a statement that %s does not vouch', async (_, change, cause) => {
      const issuer = await ForeignIssuer.on(server);
      const setup = await anchorWith([], issuer);
      await setup.publish([
        {
          format,
          ...change(setup),
          ...(change(setup).signer?.did === shared.did && { signer: issuer.signerFor() }),
        },
      ]);
      expectVerdict(await setup.check(), 'issuer_not_accepted', cause);
      expect(server.requestsTo(issuer.path)).toEqual([]);
    });

    test('a new statement counts at once, and a cached one stops counting when it is revoked', async () => {
      const { anchor, path, publish, check } = await anchorWith([]);
      expectVerdict(await check({ require: 'identity' }), 'issuer_not_accepted', 'TrustStatementMetadataV1');
      await publish([{ format }]);
      for (let round = 0; round < 2; round++) expectVerdict(await check(), null);
      expect(server.requestsTo(path)).toHaveLength(2);
      await anchor.setStatus(0, 1);
      expectVerdict(await check(), 'issuer_not_accepted', 'revoked');
    });
  });

  test('a statement may have its claims as disclosures and no iss, but needs a status and an iat', async () => {
    const statement = (payload) => async (anchor) => {
      const { jwt, disclosures } = await anchor.issue({
        claims: { sub: shared.did, canIssue: 'test-v1' },
        payload: {
          iss: undefined,
          cnf: undefined,
          vct: 'TrustStatementIssuanceV1',
          _sd_alg: 'SHA-256',
          ...payload,
        },
      });
      return `${[jwt, ...disclosures].join('~')}~`;
    };
    expectVerdict(await (await anchorWith([{ raw: statement({}) }])).check(), null);
    for (const [claim, cause] of [
      ['status', 'no status_list'],
      ['iat', 'no iat'],
    ])
      expectVerdict(
        await (await anchorWith([{ raw: statement({ [claim]: undefined }) }])).check(),
        'issuer_not_accepted',
        cause,
      );
  });

  test('the anchor itself passes, and a trust list that cannot be read is named', async () => {
    const { path, check } = await anchorWith([]);
    server.routes.delete(path);
    expectVerdict(await check({ did: shared.did }), null);
    expectVerdict(await check(), 'issuer_not_accepted', 'answered HTTP 404');
  });
});

describe('DCQL', () => {
  const claims = {
    age: 30,
    adult: true,
    address: { city: 'Bern' },
    degrees: [{ type: 'BSc' }, { type: 'MSc' }],
  };
  const named = [
    { id: 'a', path: ['none'] },
    { id: 'b', path: ['age'] },
  ];

  test.each([
    [
      {
        claims: [
          { path: ['address', 'city'], values: ['Basel', 'Bern'] },
          { path: ['adult'], values: [true] },
        ],
      },
      null,
    ],
    [{ claims: [{ path: ['degrees', null, 'type'], values: ['MSc'] }, { path: ['degrees', 0] }] }, null],
    [{ claims: undefined, format: 'vc+sd-jwt' }, null],
    [{ claims: named, claim_sets: [['a', 'b'], ['b']] }, null],
    [{ claims: named, claim_sets: [['a', 'b'], ['a']] }, 'none of the claim_sets'],
    [{ claims: [{ path: ['age'], values: ['30'] }] }, '["age"] has none of the values ["30"]'],
    [{ claims: [{ path: ['degrees', 2] }] }, '["degrees",2] is not disclosed'],
    [
      { claims: undefined, trusted_authorities: [{ type: 'did', values: ['did:web:other.example'] }] },
      'trusted_authorities',
    ],
  ])('%j: %s', async (query, cause) => {
    expectVerdict(
      await present(await shared.issue({ claims }), {
        accepted_issuer_dids: [shared.did, 'did:web:other.example'],
        dcql_query: dcql(query),
      }),
      cause && 'invalid_presentation_submission',
      cause,
    );
  });

  test('trusted_authorities of type did admits a listed issuer', async () => {
    expectVerdict(
      await present(await shared.issue(), {
        dcql_query: dcql({ trusted_authorities: [{ type: 'did', values: [shared.did] }] }),
      }),
      null,
    );
  });

  test('an item cannot pose as the first by withholding the one before it', async () => {
    const items = [disclosureOf('DE'), disclosureOf('CH')];
    const credential = await shared.issue({
      claims: {},
      payload: { citizen: items.map((item) => ({ '...': digestOf(item) })) },
    });
    const at = (index) =>
      present(
        { ...credential, disclosures: [items[1]] },
        { dcql_query: dcql({ claims: [{ path: ['citizen', index], values: ['CH'] }] }) },
      );
    expectVerdict(await at(0), 'invalid_presentation_submission');
    expectVerdict(await at(1), null);
  });

  const sets = [{ options: [['a'], ['b', 'c']] }, { options: [['d']], required: false }];
  test.each([
    [undefined, { a: 1, b: 2, c: 1, d: 1 }, null],
    [undefined, { a: 1, b: 1 }, 'no presentation for the credential queries ["c","d"]'],
    [sets, { a: 1 }, null],
    [sets, { b: 1, c: 1, d: 1 }, null],
    [sets, { b: 1, d: 1 }, 'credential_sets[0]'],
    [sets, { a: 2 }, 'which takes one'],
    [sets, { a: 1, d: 0 }, 'empty array'],
    [sets, { a: 1, e: 1 }, 'answers "e"'],
    [sets.slice(1), {}, 'no presentation'],
  ])('credential_sets %j answered with %j: %s', async (credential_sets, counts, cause) => {
    const credentials = ['a', 'b', 'c', 'd'].map((id) => credentialQuery({ id, multiple: id === 'b' }));
    const { request, submit, read } = await startVerification(verifier, {
      accepted_issuer_dids: [shared.did],
      dcql_query: { credentials, credential_sets },
    });
    const token = await bind(await shared.issue(), request);
    const answer = await submit({
      vp_token: Object.fromEntries(
        Object.entries(counts).map(([id, count]) => [id, Array(count).fill(token)]),
      ),
    });
    const result = await read();
    expectVerdict({ answer, result }, cause && 'invalid_presentation_submission', cause);
    if (!cause)
      expect(
        Object.entries(result.wallet_response.credential_subject_data).map(([id, { length }]) => [
          id,
          length,
        ]),
      ).toEqual(Object.entries(counts));
  });

  test('a query can waive key binding, but one that is sent is verified', async () => {
    const dcql_query = dcql({ require_cryptographic_holder_binding: false });
    expectVerdict(
      await present(await shared.issue({ payload: { cnf: undefined } }), {
        dcql_query,
        binding: { unbound: true },
      }),
      null,
    );
    expectVerdict(
      await present(await shared.issue(), { dcql_query, binding: { signer: newSigner() } }),
      'holder_binding_mismatch',
    );
  });
});

test('no mutation of a valid presentation is accepted with other claims, or causes a 500', async () => {
  const credential = await shared.issue({ claims: { given_name: 'Sample', address: { lines: ['a'] } } });
  const expected = (await present(credential)).result.wallet_response.credential_subject_data;
  const editJson = (part, at, value) => {
    try {
      const json = JSON.parse(Buffer.from(part, 'base64url'));
      const names = Object.keys(json);
      return encodeBase64urlJson(Object.assign(json, { [names[at % names.length]]: value }));
    } catch {
      return '';
    }
  };
  const inParts = (change) => (token) => change(token.split(/([.~])/)).join('');
  const mutation = fc.oneof(
    fc.tuple(fc.nat(), fc.nat(2), fc.string({ maxLength: 2 })).map(
      ([at, cut, text]) =>
        (token) =>
          [...token].toSpliced(at % token.length, cut, text).join(''),
    ),
    fc
      .tuple(fc.nat(7), fc.nat(), fc.jsonValue({ maxDepth: 2 }))
      .map(([index, at, value]) =>
        inParts((parts) => parts.with(2 * index, editJson(parts[2 * index], at, value))),
      ),
    fc
      .tuple(fc.nat(7), fc.nat(7))
      .map(([from, to]) => inParts((parts) => parts.with(2 * to, parts[2 * from]))),
    fc.nat(7).map((index) => inParts((parts) => parts.toSpliced(2 * index, 2))),
  );
  // The holder may also sign the key binding over what they changed.
  const attempt = async (spoil, rebind) => {
    const [jwt, ...disclosures] = spoil(`${[credential.jwt, ...credential.disclosures].join('~')}~a.b.c`)
      .split('~')
      .slice(0, -1);
    const { request, submit, read } = await startVerification(verifier, {
      accepted_issuer_dids: [shared.did],
      dcql_query: dcql({ claims: [{ path: ['given_name'] }, { path: ['address'] }] }),
    });
    const token = rebind
      ? await bind({ ...credential, jwt, disclosures }, request)
      : spoil(await bind(credential, request));
    const { status } = await submit({ vp_token: { id: [token] } });
    expect([status, (await read()).wallet_response.credential_subject_data]).toEqual(
      status === 200 ? [200, expected] : [400, null],
    );
  };
  await fc.assert(fc.asyncProperty(mutation, fc.boolean(), attempt), {
    seed: 6,
    numRuns: 250,
    endOnFailure: true,
  });
});

test("a credential's own aud must name this verifier", async () => {
  const { did } = verifier.identity;
  for (const aud of [did, `decentralized_identifier:${did}`, ['did:web:other.example', did]])
    expectVerdict(await present(await shared.issue({ payload: { aud } })), null);
  for (const aud of ['did:web:other.example', ['did:web:other.example'], [], 7])
    expectVerdict(await present(await shared.issue({ payload: { aud } })), 'credential_invalid', 'its aud');
});

test("a DID's ttl shortens the time for which a removed key counts", async () => {
  const issuer = await ForeignIssuer.on(server, WEBVH);
  await issuer.updateDid({ ttl: 1 });
  const credential = await issuer.issue();
  expectVerdict(await present(credential, { issuer }), null);
  issuer.keys.assert = newSigner();
  await sleep(1100);
  await issuer.updateDid();
  expectVerdict(await present(credential, { issuer }), 'credential_invalid', 'signature');
});

test('MAX_INFLATED_STATUS_LIST_BYTES admits a larger list', async () => {
  const on = await stack.verifier({ MAX_INFLATED_STATUS_LIST_BYTES: String(2 ** 21) }, verifier.identity);
  const issuer = await ForeignIssuer.on(server);
  const credential = await issuer.issue();
  await Object.assign(issuer, { list: StatusList.empty(8, 2 ** 21) }).publishList();
  expectVerdict(await present(credential, { issuer, on }), null);
  await Object.assign(issuer, { list: StatusList.empty(8, 2 ** 21 + 1) }).publishList();
  expectVerdict(await present(credential, { issuer, on }), 'unresolvable_status_list', '2 MiB');
});
