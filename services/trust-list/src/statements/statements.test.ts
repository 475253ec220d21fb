import { DataIntegrityProof } from '@digitalbazaar/data-integrity';
import { createVerifyCryptosuite } from '@digitalbazaar/ecdsa-jcs-2019-cryptosuite';
import { beforeAll, expect, test } from '@jest/globals';
import { SDJwtVcInstance } from '@sd-jwt/sd-jwt-vc';
import { encodeMultibase, parseJwt } from '@svc-trust/crypto';
import {
  expectRefusal,
  publishedJwk,
  publishedStatuses,
  SD_JWT_CONFIG,
  useStack,
  verifierOf,
} from '@svc-trust/testing';
import signatures from 'jsonld-signatures';
import { activeAt, isActive } from './store';

const STATEMENTS = '/management/api/trust-statements';
const stack = useStack();
let trustList, kid;
beforeAll(async () => {
  trustList = await stack.trustList();
  kid = `${trustList.identity.did}#assert-key-01`;
});

let subjects = 0;
const newSubject = () => `did:tdw:Qm${subjects++}:h.example%3A8443:a`;
const claims = {
  orgName: { en: 'Boat Club', 'de-CH': 'Bootsclub' },
  logoUri: { en: 'data:image/png;base64,AAAA' },
  prefLang: 'de-CH',
  founded: null,
};
const post = (changes) =>
  trustList.api
    .post(STATEMENTS)
    .send({ type: 'TrustStatementMetadataV1', subject: newSubject(), claims, ...changes });
const create = async (changes) => (await post(changes).expect(201)).body;
const about = (subject, query = '') =>
  trustList.api.get(`/api/v1/truststatements/${encodeURIComponent(subject)}${query}`);

test('an SD-JWT statement has the specified fields, and @sd-jwt verifies it until it is revoked', async () => {
  const { id, statement, subject } = await create({
    valid_from: '2020-01-01T01:00:00+01:00',
    valid_until: '2099-01-01T00:00:00.9Z',
  });
  expect(parseJwt(statement.slice(0, -1), 'it').header).toEqual({ typ: 'vc+sd-jwt', alg: 'ES256', kid });
  const theirs = new SDJwtVcInstance({ ...SD_JWT_CONFIG, verifier: verifierOf(await publishedJwk(kid)) });
  expect((await theirs.verify(statement)).payload).toEqual({
    ...claims,
    vct: 'TrustStatementMetadataV1',
    iss: trustList.identity.did,
    sub: subject,
    iat: expect.any(Number),
    nbf: 1577836800,
    exp: 4070908800,
    status: { status_list: { type: 'TOKEN_STATUS_LIST', idx: expect.any(Number), uri: expect.any(String) } },
  });
  await trustList.api.delete(`${STATEMENTS}/${id}`).expect(200);
  await expect(theirs.verify(statement)).rejects.toThrow(/status/i);
});

test("a W3C statement has the specified fields, and Digital Bazaar's cryptosuite verifies it", async () => {
  const { statement, subject } = await create({ format: 'ldp_vc', valid_until: '2099-01-01T00:00:00Z' });
  const { did } = trustList.identity;
  expect(statement).toMatchObject({
    type: ['VerifiableCredential', 'TrustStatementMetadataV1'],
    issuer: did,
    issuedAt: expect.stringMatching(/Z$/),
    validUntil: '2099-01-01T00:00:00Z',
    credentialSubject: { id: subject, ...claims },
    credentialStatus: { type: 'TOKEN_STATUS_LIST', idx: expect.any(Number), uri: expect.any(String) },
  });
  const { x, y } = await publishedJwk(kid);
  const point = Buffer.concat([
    Buffer.from([0x80, 0x24, 2 + (Buffer.from(y, 'base64url').at(-1) % 2)]),
    Buffer.from(x, 'base64url'),
  ]);
  const method = {
    '@context': 'https://w3id.org/security/multikey/v1',
    id: kid,
    type: 'Multikey',
    controller: did,
    publicKeyMultibase: encodeMultibase(point),
  };
  const verify = (document) =>
    signatures.verify(document, {
      suite: new DataIntegrityProof({ cryptosuite: createVerifyCryptosuite() }),
      purpose: new signatures.purposes.AssertionProofPurpose({
        controller: { id: did, assertionMethod: [kid] },
      }),
      documentLoader: async (documentUrl) => ({ documentUrl, document: method }),
    });
  expect(await verify(statement)).toMatchObject({ verified: true });
  expect(await verify({ ...statement, validUntil: '2100-01-01T00:00:00Z' })).toMatchObject({
    verified: false,
  });
});

test('the list filters by activity and format', async () => {
  const subject = newSubject();
  const [sdJwt, w3c, revoked] = [
    await create({ subject }),
    await create({ subject, format: 'ldp_vc' }),
    await create({ subject, format: 'ldp_vc' }),
  ];
  await create({ subject, valid_from: '2099-01-01T00:00:00Z' });
  await create({ subject, valid_until: '2020-01-01T00:00:00Z' });
  await trustList.api.delete(`${STATEMENTS}/${revoked.id}`).expect(200);

  await about(subject).expect(200, [w3c.statement, sdJwt.statement]);
  expect((await about(subject, '?filter_active=false')).body).toHaveLength(5);
  for (const format of ['vc+sd-jwt', 'dc%2Bsd-jwt'])
    await about(subject, `?filter_format=${format}`).expect(200, [sdJwt.statement]);
  await about(subject, '?filter_format=ldp_vc&filter_active=false').expect(200, [
    revoked.statement,
    w3c.statement,
  ]);
  await about('did:example:unknown').expect(200, []);
  expectRefusal(await about(subject, '?filter_format=mdoc'), 400, 'invalid_request', 'filter_format');
  expectRefusal(await about(subject, '?filter_format=a&filter_format=b'), 400, 'invalid_request', 'once');

  const inactive = (await trustList.api.get(STATEMENTS).query({ subject, active: false, size: 2 })).body;
  expect([inactive.content.length, inactive.page.totalElements]).toEqual([2, 3]);
});

test('a statement is active from its first second, and not in the second of its end', async () => {
  const { id } = await create({ valid_from: '2030-01-01T00:00:00Z', valid_until: '2030-01-01T00:00:02Z' });
  const collection = stack.db.collection('trust_statements');
  const stored = await collection.findOne({ _id: id });
  for (const [offset, expected] of [
    [-1, false],
    [0, true],
    [1999, true],
    [2000, false],
  ]) {
    const now = new Date(Date.parse('2030-01-01T00:00:00Z') + offset);
    expect([
      isActive(stored, now),
      (await collection.countDocuments({ _id: id, ...activeAt(now) })) === 1,
    ]).toEqual([expected, expected]);
  }
});

test('a revoked statement stays readable, and only its own entry is set', async () => {
  const [kept, revoked] = [await create({ format: 'ldp_vc' }), await create({ format: 'ldp_vc' })];
  for (let round = 0; round < 2; round++)
    await trustList.api.delete(`${STATEMENTS}/${revoked.id}`).expect(200);
  expect((await trustList.api.get(`${STATEMENTS}/${revoked.id}`)).body).toMatchObject({
    active: false,
    statement: revoked.statement,
  });
  const entries = [kept, revoked].map(({ statement }) => statement.credentialStatus);
  expect(
    await publishedStatuses(
      entries[0].uri,
      entries.map(({ idx }) => idx),
    ),
  ).toEqual([0, 1]);
  expectRefusal(await trustList.api.delete(`${STATEMENTS}/none`), 404, 'not_found');
});

test("a statement that would make the subject's list unreadable to verifiers is refused", async () => {
  const large = {
    subject: newSubject(),
    claims: { ...claims, logoUri: { en: `data:,${'a'.repeat(260_000)}` } },
  };
  const [{ id }] = [await create(large), await create(large), await create(large)];
  expectRefusal(await post(large), 400, 'invalid_request', '1 MiB together');
  await trustList.api.delete(`${STATEMENTS}/${id}`).expect(200);
  await create(large);
  const deep = JSON.parse('['.repeat(30) + ']'.repeat(30));
  expectRefusal(await post({ claims: { ...claims, deep } }), 400, 'invalid_request', 'nesting limit');
});

test('an Idempotency-Key makes retries one statement', async () => {
  const subject = newSubject();
  const retry = (changes) => post({ subject, ...changes }).set('idempotency-key', subject);
  const answers = await Promise.all([retry(), retry(), retry()].map((request) => request.expect(201)));
  await about(subject).expect(200, [...new Set(answers.map(({ body }) => body.statement))]);
  expect((await about(subject)).body).toHaveLength(1);
  expectRefusal(await retry({ format: 'ldp_vc' }), 422, 'idempotency_key_reused');
});

test('a further type takes free claims', async () => {
  expect(await create({ type: 'TrustStatementAuditV12', claims: { '$a.b': [1] } })).toMatchObject({
    claims: { '$a.b': [1] },
  });
});

test.each([
  [{ type: 'TrustStatementMetadataV0' }, 'type: must be TrustStatement'],
  [{ type: 'TrustStatementV1' }, 'type: must be TrustStatement'],
  [{ subject: 'not a uri' }, 'subject'],
  [{ claims: {} }, 'claims.orgName: is required'],
  [{ claims: { orgName: { de_CH: 'A' } } }, 'claims.orgName.de_CH: must be a language tag'],
  [{ claims: { ...claims, prefLang: 'german' } }, 'claims.prefLang'],
  [{ claims: { ...claims, logoUri: { en: 'https://h.example/logo.png' } } }, 'data URL'],
  [{ claims: { ...claims, sub: 'did:example:other' } }, '"sub" is reserved'],
  [{ claims: { ...claims, more: { _sd: [] } } }, 'reserves'],
  [{ type: 'TrustStatementIssuanceV1', claims: { can_issue: 'a' } }, 'nearest known one is canIssue'],
  [{ type: 'TrustStatementVerificationV1', claims: {} }, 'claims.canVerify: is required'],
  [{ valid_from: '2030-01-02T00:00:00Z', valid_until: '2030-01-01T00:00:00Z' }, 'valid_until'],
])('%j is refused', async (changes, cause) => {
  expectRefusal(await post(changes), 400, 'invalid_request', cause);
});
