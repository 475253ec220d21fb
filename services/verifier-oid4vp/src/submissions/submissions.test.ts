import { randomUUID } from 'node:crypto';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { generateDecryptionKey } from '@svc-trust/crypto';
import {
  bind,
  dcql,
  eventually,
  expectRefusal,
  ForeignIssuer,
  publishedJwk,
  scratchFile,
  startVerification,
  times,
  useMockServer,
  useStack,
  VERIFICATIONS,
} from '@svc-trust/testing';
import { readRequest } from '@svc-trust/wallet';
import { CompactEncrypt, importJWK, jwtVerify } from 'jose';

const BAD_FIELDS = 'AUTHORIZATION_REQUEST_MISSING_ERROR_PARAM';
const stack = useStack();
const server = useMockServer();
let verifier, issuer, branch;
beforeAll(async () => {
  branch = await stack.onboard();
  [verifier, issuer] = await Promise.all([
    stack.verifier({ SIGNING_KEY_RING: JSON.stringify({ branch: branch.keys.assertion }) }),
    ForeignIssuer.on(server),
  ]);
});

const presentation_definition = {
  id: 'd',
  input_descriptors: [{ id: 'id', constraints: { fields: [{ path: ['$.given_name'] }] } }],
};
const presentation_submission = {
  id: 's',
  definition_id: 'd',
  descriptor_map: [{ id: 'id', format: 'vc+sd-jwt', path: '$' }],
};
const ENCRYPTED = { response_mode: 'direct_post.jwt' };

async function start(body, on = verifier) {
  const started = await startVerification(on, {
    accepted_issuer_dids: [issuer.did],
    dcql_query: dcql(),
    ...body,
  });
  const token = await bind(await issuer.issue(), started.request);
  const encrypt = async (fields, header, jwk = started.request.client_metadata.jwks.keys[0]) => ({
    response: await new CompactEncrypt(Buffer.from(JSON.stringify(fields)))
      .setProtectedHeader({ alg: 'ECDH-ES', enc: 'A128GCM', kid: jwk.kid, ...header })
      .encrypt(await importJWK(jwk, 'ECDH-ES')),
  });
  return { ...started, token, encrypt, valid: { vp_token: { id: [token] } } };
}

describe('request objects', () => {
  test('a plain one has the specified fields, and the metadata file as it is', async () => {
    const verification_purpose = { scope: 'age', purpose_name: { default: 'Age check' } };
    const { request, created, mediaType } = await start({ presentation_definition, verification_purpose });
    const { body: metadata } = await verifier.wallet.api
      .get('/oid4vp/api/openid-client-metadata.json')
      .expect('access-control-allow-origin', '*');
    expect(metadata).toMatchObject({
      client_id: verifier.identity.did,
      'client_name#de': 'Demo-Prüfstelle',
      version: '1.0',
    });
    expect(mediaType).toMatch(/^application\/json/);
    expect(request).toEqual({
      client_id: verifier.identity.did,
      client_id_scheme: 'did',
      response_type: 'vp_token',
      response_mode: 'direct_post',
      response_uri: `${created.verification_url}/response-data`,
      nonce: created.request_nonce,
      state: expect.stringMatching(/^[\w-]{32}$/),
      version: '1.0',
      presentation_definition,
      dcql_query: dcql(),
      verification_purpose,
      client_metadata: metadata,
    });
  });

  test('a signed one verifies with jose under the published key', async () => {
    const { created, mediaType, jwt } = await start({ jwt_secured_authorization_request: true });
    expect([mediaType, jwt.header.kid]).toEqual([
      'application/oauth-authz-req+jwt',
      `${verifier.identity.did}#auth-key-01`,
    ]);
    const token = await (await fetch(created.verification_url)).text();
    const expected = {
      typ: 'oauth-authz-req+jwt',
      issuer: verifier.identity.did,
      audience: 'https://self-issued.me/v2',
      requiredClaims: ['exp'],
    };
    expect(
      (await jwtVerify(token, await importJWK(await publishedJwk(jwt.header.kid), 'ES256'), expected)).payload
        .nonce,
    ).toBe(created.request_nonce);
  });

  test('settings choose the profile, the scheme and the header, and vp_formats is converted', async () => {
    const lists = { 'sd-jwt_alg_values': ['ES256', 'EdDSA'], 'kb-jwt_alg_values': ['ES256'] };
    const on = await stack.verifier({
      VERIFIER_PROFILE: 'oid4vp-1.0',
      DEEPLINK_SCHEMA: 'wallet',
      API_VERSION_HEADER: 'Other-Version',
      OPENID_CLIENT_METADATA_FILE: scratchFile({ client_name: 'Shop', vp_formats: { 'vc+sd-jwt': lists } }),
    });
    const { request, jwt, created, submit, valid } = await start({}, on);
    expect([jwt.payload.client_id, request.client_id_scheme]).toEqual([
      `decentralized_identifier:${on.identity.did}`,
      undefined,
    ]);
    expect(request.client_metadata).toEqual({ vp_formats_supported: { 'dc+sd-jwt': lists } });
    expect(created.verification_deeplink).toMatch(/^wallet:\/\/\?/);
    expectRefusal(await submit(valid).set('Other-Version', '1'), 400, BAD_FIELDS);
    await submit(valid).expect(200, '{}');

    const unprefixed = await start({}, on);
    const token = await bind(await issuer.issue(), { ...unprefixed.request, client_id: on.identity.did });
    expectRefusal(
      await unprefixed.submit({ vp_token: { id: token } }),
      400,
      'holder_binding_mismatch',
      'aud',
    );
    expect((await start({ profile: 'svc' }, on)).jwt).toBeUndefined();
  });

  test('an override changes one verification alone, and a wrong one is refused at creation', async () => {
    const signed = { jwt_secured_authorization_request: true };
    const external_url = verifier.wallet.url.replace('localhost', '127.0.0.1');
    const override = {
      external_url,
      verifier_did: branch.did,
      verification_method: `${branch.did}#assert-key-01`,
      key_id: 'branch',
    };
    const { created, submit, valid } = await start({ ...signed, configuration_override: override });
    expect(await readRequest(created.verification_deeplink, { allowInsecureLoopback: true })).toMatchObject({
      client_id: branch.did,
      response_uri: expect.stringContaining(external_url),
      client_metadata: { client_id: branch.did },
    });
    await submit(valid).expect(200);
    expect((await start(signed)).jwt.header.kid).toBe(`${verifier.identity.did}#auth-key-01`);

    const create = (changes) =>
      verifier.management.api.post(VERIFICATIONS).send({
        accepted_issuer_dids: [issuer.did],
        dcql_query: dcql(),
        ...signed,
        configuration_override: { ...override, ...changes },
      });
    expectRefusal(await create({ key_id: 'other' }), 400, 'invalid_request', 'which has ["branch"]');
    expectRefusal(await create({ key_id: null }), 400, 'invalid_request', 'does not match');
    const mistyped = { verifier_did: `${branch.did}0`, verification_method: null };
    expectRefusal(await create(mistyped), 400, 'invalid_request', 'HTTP 404');
    expectRefusal(await create({ verifier_did: null }), 400, 'invalid_request', 'is not a key of');
  });
});

describe('the submission table', () => {
  test.each(
    [
      ['version 2 by its fields, with no header', {}, ({ valid }) => valid],
      ['version 2 by its header', {}, ({ valid, request }) => ({ ...valid, state: request.state }), '2'],
      [
        'version 1 where both were asked',
        { presentation_definition },
        ({ token }) => ({ vp_token: token, presentation_submission }),
        '1',
      ],
      [
        'a lone string for an array, an empty state, and an unknown parameter',
        {},
        ({ token }) => ({ vp_token: { id: token }, state: '', other: '1' }),
      ],
      ['a vp_token that is wrapped once more', {}, ({ valid }) => ({ vp_token: valid })],
      [
        'a JWE with an object, a null state and typ JWT',
        ENCRYPTED,
        ({ valid, encrypt }) => encrypt({ ...valid, state: null }, { typ: 'JWT' }),
      ],
      [
        'a zipped A256GCM JWE with a string of JSON',
        ENCRYPTED,
        ({ valid, encrypt }) =>
          encrypt({ vp_token: JSON.stringify(valid.vp_token) }, { enc: 'A256GCM', zip: 'DEF' }),
        '2',
      ],
      [
        'a JWE with version 1',
        { ...ENCRYPTED, presentation_definition },
        ({ token, encrypt }) => encrypt({ vp_token: token, presentation_submission }),
      ],
      [
        '20 presentations',
        { dcql_query: dcql({ multiple: true }) },
        ({ token }) => ({ vp_token: { id: Array(20).fill(token) } }),
      ],
    ].map(([name, body, fields, version = '']) => [name, body, fields, version]),
  )('valid: %s', async (_, body, fields, version) => {
    const started = await start(body);
    await started
      .submit(await fields(started))
      .set(version ? { 'SVC-API-Version': version } : {})
      .expect(200, '');
    expect(await started.read()).toMatchObject({
      state: 'SUCCESS',
      wallet_response: { credential_subject_data: { id: { 0: { given_name: 'Sample' } } } },
    });
  });

  test.each([
    [
      'access_denied, plain under direct_post.jwt, with no state or header',
      ENCRYPTED,
      () => ({ error: 'access_denied' }),
      'access_denied',
      null,
    ],
    [
      'client_rejected',
      {},
      () => ({ error: 'client_rejected', error_description: 'No' }),
      'client_rejected',
      'No',
    ],
    [
      'encrypted',
      ENCRYPTED,
      ({ encrypt }) => encrypt({ error: 'vp_formats_not_supported' }),
      'vp_formats_not_supported',
      null,
    ],
    [
      'a forged verdict with a long text',
      {},
      () => ({ error: 'credential_revoked', error_description: 'x'.repeat(501) }),
      'client_rejected',
      'x'.repeat(500),
    ],
  ])('rejection: %s', async (_, body, fields, error_code, error_description) => {
    const started = await start(body);
    await started.submit(await fields(started)).expect(200);
    expect(await started.read()).toMatchObject({
      state: 'FAILED',
      wallet_response: { error_code, error_description, credential_subject_data: null },
    });
  });

  test.each(
    [
      ['none of them is there', {}, () => ({})],
      ['error: is required', {}, () => ({ error_description: 'No' })],
      ['together with a presentation', {}, ({ valid }) => ({ ...valid, error: 'access_denied' })],
      ['belongs to version 1', {}, ({ valid }) => ({ ...valid, presentation_submission })],
      [
        'presentation_submission: is required',
        { presentation_definition },
        ({ token }) => ({ vp_token: token }),
      ],
      ['a DCQL query was asked', {}, ({ token }) => ({ vp_token: token, presentation_submission })],
      [
        'a presentation definition was asked',
        { dcql_query: null, presentation_definition },
        ({ valid }) => valid,
      ],
      ['header says 1', { presentation_definition }, ({ valid }) => valid, '1'],
      [
        'header says 2',
        { presentation_definition },
        ({ token }) => ({ vp_token: token, presentation_submission }),
        '2',
      ],
      ['neither 1 nor 2', {}, ({ valid }) => valid, '3'],
      ["not this request's state", {}, ({ valid }) => ({ ...valid, state: 'other' })],
      ['state: it is not', ENCRYPTED, ({ encrypt }) => encrypt({ error: 'access_denied', state: 'other' })],
      [
        'waives holder binding',
        { dcql_query: dcql({ require_cryptographic_holder_binding: false }) },
        ({ valid }) => valid,
      ],
      ['must be sent encrypted', ENCRYPTED, ({ valid }) => valid],
      [
        'only submission field',
        ENCRYPTED,
        async ({ valid, encrypt }) => ({ ...valid, ...(await encrypt(valid)) }),
      ],
      ['no key to decrypt', {}, () => ({ response: 'a.b.c.d.e' })],
      [
        'cannot be decrypted',
        ENCRYPTED,
        ({ valid, encrypt }) => encrypt(valid, {}, { ...generateDecryptionKey(), d: undefined }),
      ],
      ['A128GCM or A256GCM', ENCRYPTED, ({ valid, encrypt }) => encrypt(valid, { enc: 'A128CBC-HS256' })],
      [
        '4 MiB (4194304 bytes) once inflated',
        ENCRYPTED,
        ({ valid, encrypt }) => encrypt({ ...valid, padding: ' '.repeat(2 ** 22) }, { zip: 'DEF' }),
      ],
      ['limit of 20 presentations', {}, ({ token }) => ({ vp_token: { id: Array(21).fill(token) } })],
      ['nesting limit of 32', {}, () => ({ vp_token: `{"id":${'['.repeat(32)}${']'.repeat(32)}}` })],
    ].map(([cause, body, fields, version = '']) => [cause, body, fields, version]),
  )('a bad field combination leaves it pending: %s', async (cause, body, fields, version) => {
    const started = await start(body);
    expectRefusal(
      await started.submit(await fields(started)).set('SVC-API-Version', version),
      400,
      BAD_FIELDS,
      cause,
    );
    expect((await started.read()).state).toBe('PENDING');
  });

  test('a body that is no form leaves it pending', async () => {
    const { submit, read, valid } = await start();
    expectRefusal(await submit(valid).type('json'), 400, BAD_FIELDS, 'Content-Type');
    expect((await read()).state).toBe('PENDING');
  });

  test('a finished verification is closed, unchanged, and has no request object', async () => {
    const { submit, read, valid, created } = await start();
    await submit(valid).expect(200);
    const result = await read();
    for (const fields of [valid, { error: 'access_denied' }, {}])
      expectRefusal(await submit(fields), 400, 'verification_process_closed');
    expect(await read()).toEqual(result);
    expect((await fetch(created.verification_url)).status).toBe(404);
  });

  test('an unknown or expired verification is not found', async () => {
    const { id, submit, valid } = await start();
    await stack.db.collection('verifications').updateOne({ _id: id }, { $set: { expiresAt: new Date() } });
    expectRefusal(await submit(valid), 400, 'authorization_request_object_not_found');
    expectRefusal(
      await verifier.wallet.api.post(`/oid4vp/api/request-object/${randomUUID()}/response-data`),
      400,
      'authorization_request_object_not_found',
    );
    expectRefusal(
      await verifier.wallet.api.get(`/oid4vp/api/request-object/${id}`),
      404,
      'authorization_request_object_not_found',
    );
  });
});

describe('results', () => {
  test('evidence is given on request; a result is encrypted at rest, and kept for an hour', async () => {
    const { id, submit, read, valid, encrypt, token, request } = await start(ENCRYPTED);
    expect(request.client_metadata.jwks.keys[0].x).not.toBe(
      (await start(ENCRYPTED)).request.client_metadata.jwks.keys[0].x,
    );
    expect(request.client_metadata.jwks.keys[0]).not.toHaveProperty('d');
    await submit(await encrypt(valid)).expect(200);
    expect([(await read()).evidence, (await read('?include=evidence')).evidence]).toEqual([undefined, valid]);
    const stored = await stack.db.collection('verifications').findOne({ _id: id });
    expect(stored.expiresAt - Date.now()).toBeCloseTo(3_600_000, -5);
    for (const secret of ['Sample', token.slice(-30)])
      expect(JSON.stringify(stored) + verifier.wallet.log() + verifier.management.log()).not.toContain(
        secret,
      );
  });

  test('wait holds reads until the verification finishes', async () => {
    const { submit, read, valid } = await start();
    const waiting = times(5, () => read('?wait=30'));
    await read('?wait=0.3');
    await submit(valid);
    expect((await waiting).map(({ state }) => state)).toEqual(Array(5).fill('SUCCESS'));
  });

  test('in the same-device flow, only a read with the code gets the claims', async () => {
    const redirect_uri = 'https://shop.example/done?cart=a%20b#top';
    const [{ id, submit, read, valid }, declined] = [
      await start({ redirect_uri }),
      await start({ redirect_uri }),
    ];
    const [, code] = /^https:\/\/shop\.example\/done\?cart=a%20b&response_code=([\w-]{43})#top$/.exec(
      (await submit(valid)).body.redirect_uri,
    );
    const withheld = await read('?include=evidence');
    expect([withheld.state, withheld.wallet_response.credential_subject_data, withheld.evidence]).toEqual([
      'SUCCESS',
      null,
      undefined,
    ]);
    expect(await read(`?include=evidence&response_code=${code}`)).toMatchObject({
      evidence: valid,
      wallet_response: { credential_subject_data: { id: [{ age: 30 }] } },
    });

    const otherCode = new URL(
      (await declined.submit({ error: 'access_denied' })).body.redirect_uri,
    ).searchParams.get('response_code');
    for (const wrong of [otherCode, ''])
      expectRefusal(
        await verifier.management.api.get(`${VERIFICATIONS}/${id}?response_code=${wrong}`),
        403,
        'invalid_response_code',
      );
    await eventually(() => expect(verifier.management.log()).toContain('invalid_response_code'));
    expect(verifier.management.log()).not.toContain(code);
  });
});
