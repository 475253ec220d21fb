import { hash } from 'node:crypto';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { euPidQuery, over18Query } from '@svc-trust/client';
import { createKeySigner, parseJwt, readCertificate } from '@svc-trust/crypto';
import {
  bind,
  certifiedSdJwt,
  dcql,
  deviceResponse,
  documentOf,
  encryptFor,
  expectRefusal,
  expectVerdict,
  ForeignCertificate,
  foreignMdoc,
  MDL,
  MDL_NAMESPACE,
  mdocQuery,
  presentUnderHaip,
  startVerification,
  transcriptFor,
  useStack,
  VERIFICATIONS,
} from '@svc-trust/testing';
import { makeSample, present, readRequest } from '@svc-trust/wallet';

const stack = useStack();
const root = await ForeignCertificate.root();
const signer = await root.issue();
const trust = { trusted_certificates: [{ certificate: root.pem }] };
let verifier;
beforeAll(async () => (verifier = await stack.certifiedVerifier()));

const sound = { profile: 'haip', dcql_query: dcql(), ...trust };
const start = (body) => startVerification(verifier, { ...sound, ...body });
const create = (body) => verifier.management.api.post(VERIFICATIONS).send({ ...sound, ...body });

async function presentSamples(body, ...kinds) {
  const by = { chain: [readCertificate(signer.der, 'it')], signer: createKeySigner(signer.key) };
  const { id, verification_deeplink: deeplink } = (await create(body).expect(200)).body;
  await present(await readRequest(deeplink), await Promise.all(kinds.map((kind) => makeSample(kind, by))));
  const { body: result } = await verifier.management.api.get(`${VERIFICATIONS}/${id}`);
  return { deeplink, claims: result.wallet_response.credential_subject_data };
}

describe('haip', () => {
  test('signs, has a key for each request, and lists both encryptions', async () => {
    const [{ created, request, mediaType }, other] = [
      await start({ dcql_query: euPidQuery() }),
      await start(),
    ];
    expect([created.verification_deeplink, mediaType]).toEqual([
      expect.stringMatching(/^haip-vp:\/\/\?client_id=x509_hash%3A[\w-]{43}&request_uri=[^&]+$/),
      expect.stringContaining('oauth-authz-req+jwt'),
    ]);
    expect(request).toMatchObject({
      response_type: 'vp_token',
      response_mode: 'direct_post.jwt',
      client_metadata: {
        jwks: { keys: [{ crv: 'P-256', alg: 'ECDH-ES', kid: expect.any(String) }] },
        encrypted_response_enc_values_supported: ['A128GCM', 'A256GCM'],
        vp_formats_supported: {
          'dc+sd-jwt': {},
          mso_mdoc: { issuerauth_alg_values: expect.arrayContaining([-7, -9]) },
        },
      },
    });
    expect(request.client_metadata.jwks.keys[0].x).not.toBe(other.request.client_metadata.jwks.keys[0].x);
  });

  test.each(['A128GCM', 'A256GCM'])(
    'takes %s and nothing unencrypted, and withholds the claims until the redirect arrives',
    async (enc) => {
      const { request, submit, read } = await start({ redirect_uri: 'https://shop.example/done' });
      const fields = {
        vp_token: { id: [await bind(certifiedSdJwt(signer), request)] },
        state: request.state,
      };
      await submit(fields).expect(400);
      const { body } = await submit({ response: await encryptFor(request, fields, enc) }).expect(200);
      expect((await read()).wallet_response.credential_subject_data).toBeNull();
      expect(
        (await read(new URL(body.redirect_uri).search)).wallet_response.credential_subject_data.id,
      ).toMatchObject([{ given_name: 'Sample' }]);
    },
  );

  test.each([
    ['pid', { pid_mdoc: [{ 'eu.europa.ec.eudi.pid.1': { birth_date: '1990-04-12' } }] }],
    ['pid-sd-jwt', { pid_sd_jwt: [{ birthdate: '1990-04-12' }] }],
  ])('the query for the PID takes the sample %s', async (kind, claims) => {
    expect((await presentSamples({ dcql_query: euPidQuery() }, 'mdl', kind)).claims).toMatchObject(claims);
  });
});

test('eu-age has the request in the deeplink, unsigned', async () => {
  const { deeplink, claims } = await presentSamples({ profile: 'eu-age', dcql_query: over18Query() }, 'age');
  const { protocol, searchParams } = new URL(deeplink);
  expect([protocol, Object.fromEntries(searchParams)]).toMatchObject([
    'av:',
    {
      client_id: `redirect_uri:${searchParams.get('response_uri')}`,
      response_mode: 'direct_post',
      dcql_query: JSON.stringify(over18Query()),
    },
  ]);
  expect(claims.age).toMatchObject([{ 'eu.europa.ec.av.1': { age_over_18: true } }]);
});

const age = { profile: 'eu-age', dcql_query: over18Query() };
const payment = { type: 'payment', credential_ids: ['id'], amount: '12.50 €' };

test.each([
  ['response_mode: the profile haip', { response_mode: 'direct_post' }],
  ['client_id_prefix: the profile haip', { client_id_prefix: 'x509_san_dns' }],
  ['jwt_secured_authorization_request: the profile haip', { jwt_secured_authorization_request: false }],
  ['format: the profile haip', { dcql_query: dcql({ format: 'vc+sd-jwt' }) }],
  ['format: the profile eu-age', { profile: 'eu-age' }],
  ['response_mode: the profile eu-age', { ...age, response_mode: 'direct_post.jwt' }],
  ['request_uri_method: the profile eu-age', { ...age, request_uri_method: 'post' }],
  ['doctype_value', { dcql_query: mdocQuery({ meta: {} }) }],
  ['path', { dcql_query: mdocQuery({ claims: [{ path: ['given_name'] }] }) }],
  [
    'needs trusted_certificates or trusted_lists',
    { ...age, trusted_certificates: [], accepted_issuer_urls: ['https://issuer.example'] },
  ],
  [
    'credential_types of none',
    { trusted_certificates: [{ certificate: root.pem, credential_types: [MDL] }] },
  ],
  ['several certificates', { trusted_certificates: [{ certificate: signer.pem + root.pem }] }],
  ['private key', { trusted_certificates: [{ certificate: root.keyPem }] }],
  ['must have no path', { origin: 'https://shop.example/cart' }],
  ['"other" is not the id', { transaction_data: [{ ...payment, credential_ids: ['other'] }] }],
  ['is an mdoc', { transaction_data: [payment], dcql_query: mdocQuery() }],
  ['reference', { reference: 'a'.repeat(201) }],
])('the creation is refused: %s', async (cause, body) => {
  expectRefusal(await create(body), 400, 'invalid_request', cause);
});

describe('transaction_data', () => {
  const hashesOf = (encoded, algorithm = 'sha256') => ({
    transaction_data_hashes: encoded.map((text) => hash(algorithm, text, 'base64url')),
  });
  const longer = { transaction_data_hashes_alg: ['sha-384'] };

  test.each([
    ['all hashes', {}, hashesOf, null],
    [
      'the listed algorithm',
      longer,
      (encoded) => ({ ...hashesOf(encoded, 'sha384'), transaction_data_hashes_alg: 'sha-384' }),
      null,
    ],
    ['no hash', {}, () => ({}), 'transaction_data_mismatch'],
    ['one of two', {}, (encoded) => hashesOf(encoded.slice(1)), 'transaction_data_mismatch'],
    ['a further hash', {}, (encoded) => hashesOf([...encoded, 'other']), 'transaction_data_mismatch'],
    [
      'hashes of the decoded JSON',
      {},
      (encoded) => hashesOf(encoded.map((text) => Buffer.from(text, 'base64url'))),
      'transaction_data_mismatch',
    ],
    ['an algorithm that is not listed', longer, hashesOf, 'transaction_data_mismatch'],
  ])('with %s', async (_, more, payloadOf, code) => {
    const transaction_data = [
      { ...payment, ...more },
      { ...payment, ...more, amount: '1 €' },
    ];
    const { request, answerWith } = await start({ transaction_data });
    expect(request.transaction_data.map((text) => JSON.parse(Buffer.from(text, 'base64url')))).toEqual(
      transaction_data,
    );
    expectVerdict(
      await answerWith({
        id: [await bind(certifiedSdJwt(signer), request, { payload: payloadOf(request.transaction_data) })],
      }),
      code,
    );
  });

  test('is signed by the test wallet', async () => {
    const body = {
      dcql_query: euPidQuery({ format: 'dc+sd-jwt' }),
      transaction_data: [{ ...payment, ...longer, credential_ids: ['pid_sd_jwt'] }],
    };
    expect((await presentSamples(body, 'pid-sd-jwt')).claims).toHaveProperty('pid_sd_jwt');
  });
});

test("request_uri_method=post repeats the wallet's nonce, and the form may be empty", async () => {
  const verifier_info = [{ format: 'registration_cert', data: 'ey.a.b', credential_ids: ['id'] }];
  const { id, created, request } = await start({ request_uri_method: 'post', verifier_info });
  expect([created.verification_deeplink, request.verifier_info]).toEqual([
    expect.stringMatching(/&request_uri_method=post$/),
    verifier_info,
  ]);
  const post = () =>
    verifier.wallet.api
      .post(`/oid4vp/api/request-object/${id}`)
      .buffer()
      .parse((answer, done) =>
        answer.toArray().then((parts) => done(null, parseJwt(parts.join(''), 'it').payload)),
      );
  expect(
    (await post().type('form').send({ wallet_nonce: 'a b&c', wallet_metadata: '{}' })).body,
  ).toMatchObject({ wallet_nonce: 'a b&c', nonce: request.nonce });
  expect(Object.keys((await post().expect(200)).body)).toEqual(Object.keys(request));
});

test('result_claims=requested keeps no other claim, and no evidence', async () => {
  const claims = { given_name: 'Sample', family_name: 'Unasked' };
  for (const [credential, kept] of [
    [
      certifiedSdJwt(signer, { claims }),
      { iss: 'https://issuer.example', vct: 'test-v1', given_name: 'Sample' },
    ],
    [
      foreignMdoc(signer, { elements: claims }),
      { iss: 'C=DE, CN=Signer', docType: MDL, [MDL_NAMESPACE]: { given_name: 'Sample' } },
    ],
  ]) {
    const { result } = await presentUnderHaip(verifier, credential, { ...trust, result_claims: 'requested' });
    const { body } = await verifier.management.api.get(`${VERIFICATIONS}/${result.id}?include=evidence`);
    expect([body.wallet_response.credential_subject_data, body.evidence ?? null]).toEqual([
      { id: [kept] },
      null,
    ]);
  }
});

test('a reference is echoed and found as text, is not stored in the clear, and releases no withheld claim', async () => {
  const reference = '{"$ne": 1} & Zürich';
  const [one, other] = [
    await start({ reference }),
    await start({ reference, dcql_query: mdocQuery(), redirect_uri: 'https://shop.example/done' }),
  ];
  await start({ reference: 'another' });
  await other.answerWith({
    id: [deviceResponse(documentOf(foreignMdoc(signer), transcriptFor(other.request)))],
  });
  const { body } = await verifier.management.api.get(VERIFICATIONS).query({ reference }).expect(200);
  expect(body.content.map(({ id }) => id).sort()).toEqual([one.id, other.id].sort());
  expect(body.content.find(({ id }) => id === other.id)).toMatchObject({
    reference,
    state: 'SUCCESS',
    wallet_response: { credential_subject_data: null },
  });
  const stored = await Promise.all(
    (await stack.db.collections()).map((collection) => collection.find().toArray()),
  );
  expect(JSON.stringify([one.request, stored])).not.toContain('Zürich');
  expectRefusal(await verifier.management.api.get(VERIFICATIONS), 400, 'invalid_request', 'reference');
});
