import { createPrivateKey, X509Certificate } from 'node:crypto';
import { beforeAll, describe, expect, test } from '@jest/globals';
import {
  createKeySigner,
  encodeEd25519Multikey,
  encryptJson,
  exportPublicJwk,
  generateDecryptionKey,
  importPublicJwk,
  isSignedBy,
  parseJwt,
  randomToken,
  sha256,
  signJwt,
} from '@svc-trust/crypto';
import { encodeBase64urlJson } from '@svc-trust/encoding';
import {
  createOffer,
  createStatusList,
  eventually,
  expectRefusal,
  localCertificate,
  newSigner,
  nowSec,
  OFFERS,
  PERSON,
  publishedJwk,
  publishedStatuses,
  scratchFile,
  tally,
  TcpProxy,
  times,
  useStack,
} from '@svc-trust/testing';
import { collect, IssuanceSession, PRE_AUTHORIZED_GRANT, readOffer, signPossession } from '@svc-trust/wallet';
import { compactDecrypt, decodeProtectedHeader } from 'jose';

const stack = useStack();
let issuer, redis;
beforeAll(async () => {
  redis = await TcpProxy.to(stack.stores.REDIS_URL);
  issuer = await stack.issuer({ REDIS_URL: redis.url });
});

const post = (endpoint) => issuer.api.post(`/oid4vci/api/${endpoint}`);
const redeem = ({ code }, more) =>
  post('token')
    .type('form')
    .send({ grant_type: PRE_AUTHORIZED_GRANT, 'pre-authorized_code': code, ...more });
const newNonce = async () => (await post('nonce').expect(200)).body.c_nonce;
const proof = async ({ header, payload, holder = newSigner(), signer = holder } = {}) =>
  signJwt(
    { typ: 'openid4vci-proof+jwt', jwk: exportPublicJwk(holder.publicKey), ...header },
    { aud: issuer.url, iat: nowSec(), nonce: await newNonce(), ...payload },
    signer,
  );
const requestFor = (...jwt) => ({ credential_configuration_id: 'demo-id', proofs: { jwt } });

async function redeemed(changes) {
  const offer = await createOffer(issuer, changes);
  const { body } = await redeem(offer).expect(200);
  return {
    ...offer,
    token: body,
    ask: (request, endpoint = 'credential') =>
      post(endpoint).set('authorization', `BEARER ${body.access_token}`).send(request),
  };
}

test('a credential hides every claim, member and item, and its iat links no one', async () => {
  const { statusRegistryUrl: uri } = await createStatusList(issuer);
  const claims = { ...PERSON, address: { status: null, lines: ['a', ['b']] } };
  const offer = await createOffer(issuer, {
    credential_subject_data: claims,
    status_lists: [uri],
    credential_valid_from: '2020-01-01T01:02:03Z',
    credential_valid_until: '2099-01-01T01:02:03+01:00',
  });
  expect(offer.deeplink).toMatch(/^openid-credential-offer:\/\/\?credential_offer=%7B/);
  const [{ credential, privateKey }] = await collect(offer.deeplink);
  const { header, payload } = credential.sdJwt.jwt;
  expect(header).toEqual({ alg: 'ES256', typ: 'dc+sd-jwt', kid: `${issuer.identity.did}#assert-key-01` });
  expect(payload).toEqual({
    iss: issuer.identity.did,
    vct: 'demo-id-v1',
    iat: expect.any(Number),
    nbf: 1577840523,
    exp: 4070908923,
    cnf: { jwk: exportPublicJwk(privateKey) },
    status: { status_list: { type: 'TOKEN_STATUS_LIST', idx: expect.any(Number), uri } },
    _sd: [...payload._sd].sort(),
    _sd_alg: 'sha-256',
  });
  expect([payload.iat % 86_400, credential.disclosures.length]).toEqual([0, 9]);
  expect(credential.claims).toMatchObject(claims);
});

test('a batch has one key and one entry for each credential, and is revoked together', async () => {
  const { statusRegistryUrl } = await createStatusList(issuer);
  const offer = await createOffer(issuer, { status_lists: [statusRegistryUrl] });
  const batch = await collect(offer.deeplink, { count: 10 });
  const indexes = batch.map(({ credential }) => credential.claims.status.status_list.idx);
  const distinct = (values) => new Set(values).size;
  expect([
    distinct(indexes),
    distinct(batch.map(({ privateKey }) => privateKey)),
    distinct(batch.flatMap(({ credential }) => credential.sdJwt.disclosures)),
  ]).toEqual([10, 10, 30]);
  await offer.patch('REVOKED').expect(200);
  expect(await publishedStatuses(statusRegistryUrl, indexes)).toEqual(Array(10).fill(1));
});

test("a wallet that asks many times at once takes no more than one batch from the issuer's list", async () => {
  const { id, statusRegistryUrl } = await createStatusList(issuer);
  const { ask } = await redeemed({ status_lists: [statusRegistryUrl] });
  const requests = await times(15, async () => requestFor(...(await times(4, () => proof()))));
  const answers = await Promise.all(requests.map((request) => ask(request)));
  expect(tally(answers.map(({ status }) => status))).toEqual({ 200: 1, 400: 14 });
  expect((await issuer.api.get(`/management/api/status-list/${id}`)).body.nextFreeIndex).toBeLessThanOrEqual(
    4,
  );
});

describe('the token endpoint', () => {
  test('takes a code once, with unknown parameters, and spells the type as wallets in the field need it', async () => {
    const offer = await createOffer(issuer);
    expect((await redeem(offer, { client_id: 'a wallet' })).body).toEqual({
      access_token: expect.any(String),
      token_type: 'BEARER',
      expires_in: 600,
    });
    expectRefusal(await redeem(offer), 400, 'invalid_grant');
    expectRefusal(await redeem(offer, { grant_type: 'refresh_token' }), 400, 'unsupported_grant_type');
    expectRefusal(await redeem({}), 400, 'invalid_request', 'pre-authorized_code');
  });

  test('four wrong tx_codes are forgiven, and the fifth cancels the offer', async () => {
    for (const [wrong, status, phase] of [
      [4, 200, 'IN_PROGRESS'],
      [5, 400, 'CANCELLED'],
    ]) {
      const offer = await createOffer(issuer, { tx_code: { length: 8, description: 'From the letter' } });
      expect(offer.txCode).toMatch(/^\d{8}$/);
      expect(decodeURIComponent(offer.deeplink)).toContain(
        '"tx_code":{"input_mode":"numeric","length":8,"description":"From the letter"}',
      );
      expectRefusal(await redeem(offer), 400, 'invalid_request', 'tx_code');
      for (let count = 0; count < wrong; count++)
        expectRefusal(await redeem(offer, { tx_code: 'wrong' }), 400, 'invalid_grant');
      await redeem(offer, { tx_code: offer.txCode }).expect(status);
      expect(await offer.phase()).toBe(phase);
    }
  });

  test('guesses sent at once get five tries too', async () => {
    const offer = await createOffer(issuer, { tx_code: {} });
    const answers = await times(30, () => redeem(offer, { tx_code: 'wrong' }));
    expect(answers.filter(({ body }) => body.detail.startsWith('tx_code'))).toHaveLength(5);
  });
});

describe('the credential endpoint', () => {
  test.each([
    ['another typ', { header: { typ: 'JWT' } }, 'invalid_proof', 'typ'],
    ['an algorithm that is not listed', { holder: newSigner('EdDSA') }, 'invalid_proof', 'alg'],
    ['no key', { header: { jwk: undefined } }, 'invalid_proof', 'jwk'],
    ["someone else's key", { signer: newSigner() }, 'invalid_proof', 'not signed'],
    ['another audience', { payload: { aud: 'https://h.example' } }, 'invalid_proof', 'aud'],
    ['an old iat', { payload: { iat: nowSec() - 3600 } }, 'invalid_proof', 'iat'],
    ['no nonce', { payload: { nonce: undefined } }, 'invalid_proof', 'nonce'],
    ['a nonce of its own making', { payload: { nonce: randomToken(16) } }, 'invalid_nonce', 'nonce'],
  ])('refuses a proof with %s, and the wallet can try again', async (_, change, code, cause) => {
    const { ask } = await redeemed();
    expectRefusal(await ask(requestFor(await proof(change))), 400, code, cause);
    await ask(requestFor(await proof())).expect(200);
  });

  test('refuses what is not offered, too many proofs, one key twice, and a second collection', async () => {
    const { ask } = await redeemed();
    const holder = newSigner();
    expectRefusal(
      await ask({ ...requestFor(await proof()), credential_configuration_id: 'other' }),
      400,
      'unknown_credential_configuration',
    );
    expectRefusal(await ask({}), 400, 'invalid_credential_request');
    expectRefusal(await ask(requestFor()), 400, 'invalid_proof');
    expectRefusal(
      await ask(requestFor(...(await times(11, () => proof())))),
      400,
      'invalid_credential_request',
      'batch_size',
    );
    expectRefusal(
      await ask(requestFor(await proof({ holder }), await proof({ holder }))),
      400,
      'invalid_proof',
      'key of its own',
    );
    const requests = await times(6, async () => requestFor(await proof()));
    expect(
      tally((await Promise.all(requests.map((request) => ask(request)))).map(({ body }) => body.error)),
    ).toEqual({ undefined: 1, credential_request_denied: 5 });
  });

  test('binds to the DID of a proof where the type lists its method, and otherwise to the key', async () => {
    const type = (methods) => ({
      format: 'dc+sd-jwt',
      vct: 'v',
      cryptographic_binding_methods_supported: methods,
      proof_types_supported: { jwt: { proof_signing_alg_values_supported: ['ES256', 'EdDSA'] } },
    });
    const types = { keys: type(['jwk']), dids: type(['did:jwk', 'did:key']) };
    await issuer.restart({
      METADATA_CONFIG_FILE: scratchFile({ credential_configurations_supported: types }),
    });
    const { cert, key } = await localCertificate();
    const [ec, ed] = [createKeySigner(createPrivateKey(key)), newSigner('EdDSA')];
    const [jwk, multikey] = [exportPublicJwk(ec.publicKey), encodeEd25519Multikey(ed.publicKey)];
    const [didJwk, didKey] = [`did:jwk:${encodeBase64urlJson(jwk)}#0`, `did:key:${multikey}#${multikey}`];
    for (const [id, holder, header, cnf] of [
      ['dids', ec, { kid: didJwk }, { kid: didJwk }],
      ['dids', ed, { kid: didKey }, { kid: didKey }],
      ['dids', ec, { jwk }, { jwk }],
      ['keys', ec, { kid: didJwk }, { jwk }],
      ['keys', ec, { x5c: [new X509Certificate(cert).raw.toString('base64')] }, { jwk }],
    ]) {
      const { ask } = await redeemed({ metadata_credential_supported_id: [id] });
      const request = requestFor(await proof({ holder, header: { jwk: undefined, ...header } }));
      const { body } = await ask({ ...request, credential_configuration_id: id }).expect(200);
      expect(parseJwt(body.credentials[0].credential.split('~')[0], 'it').payload.cnf).toEqual(cnf);
    }
    await issuer.restart();
  });

  test('gives nothing for an unknown or expired token, or after a cancellation', async () => {
    expectRefusal(await post('credential').auth('unknown', { type: 'bearer' }), 401, 'invalid_token');
    const [expired, cancelled] = [await redeemed(), await redeemed()];
    await stack.db
      .collection('issuer_offers')
      .updateOne({ _id: expired.id }, { $set: { 'access.expiresAt': new Date() } });
    expectRefusal(await expired.ask(requestFor(await proof())), 401, 'invalid_token');
    await cancelled.patch('CANCELLED');
    expectRefusal(
      await cancelled.ask(requestFor(await proof())),
      400,
      'credential_request_denied',
      'CANCELLED',
    );
  });

  test('without Redis it answers 503, and the offer waits', async () => {
    const [{ ask }, request] = [await redeemed(), requestFor(await proof())];
    redis.cut();
    expectRefusal(await ask(request).expect('retry-after', '2'), 503, 'temporarily_unavailable', 'Redis');
    redis.restore();
    await eventually(() => ask(request).expect(200));
  });

  test('a notification is recorded', async () => {
    const { id, ask } = await redeemed();
    const { notification_id } = (await ask(requestFor(await proof()))).body;
    expectRefusal(
      await ask({ notification_id: 'other', event: 'credential_accepted' }, 'notification'),
      400,
      'invalid_notification_id',
    );
    expectRefusal(
      await ask({ notification_id, event: 'other' }, 'notification'),
      400,
      'invalid_notification_request',
    );
    await ask({ notification_id, event: 'credential_accepted' }, 'notification').expect(204);
    expect((await issuer.api.get(`${OFFERS}/${id}`)).body).toMatchObject({
      status: 'ISSUED',
      notification: { event: 'credential_accepted' },
    });
  });
});

test('a deferred offer keeps its token until it expires, is collected once, and can be denied', async () => {
  const defer = async () => {
    const offer = await redeemed({ credential_metadata: { deferred: true }, offer_validity_seconds: 5000 });
    const { body } = await offer.ask(requestFor(await proof())).expect(202);
    return {
      ...offer,
      body,
      poll: (transaction_id = body.transaction_id) => offer.ask({ transaction_id }, 'deferred_credential'),
    };
  };
  const [offer, cancelled] = [await defer(), await defer()];
  expect(offer.token.expires_in).toBeGreaterThan(4900);
  await offer.poll().expect(202, offer.body);
  await offer.patch('READY').expect(200);
  expectRefusal(await offer.poll(cancelled.body.transaction_id), 400, 'invalid_transaction_id');
  expect((await offer.poll().expect(200)).body.credentials).toHaveLength(1);
  expectRefusal(await offer.poll(), 400, 'invalid_transaction_id');
  await cancelled.patch('CANCELLED');
  expectRefusal(await cancelled.poll(), 400, 'credential_request_denied');
});

test("DEFERRED_BEARER_TOKEN_TTL_SEC shortens a deferred offer's bearer token for good, and no bound one", async () => {
  await issuer.restart({ DEFERRED_BEARER_TOKEN_TTL_SEC: '100' });
  const deferred = { credential_metadata: { deferred: true }, deferred_offer_validity_seconds: 5000 };
  const secondsLeft = async ({ id }) =>
    ((await stack.db.collection('issuer_offers').findOne({ _id: id })).access.expiresAt - Date.now()) / 1000;
  const bearer = await redeemed(deferred);
  await bearer.ask(requestFor(await proof())).expect(202);
  expect([bearer.token.expires_in, (await secondsLeft(bearer)) <= 100]).toEqual([100, true]);

  const bound = await createOffer(issuer, deferred);
  await IssuanceSession.start(await readOffer(bound.deeplink), { dpop: true });
  expect(await secondsLeft(bound)).toBeGreaterThan(4000);
  await issuer.restart();
});

describe('DPoP', () => {
  const key = newSigner();
  const dpop = async (endpoint, claims, signer = key) => {
    const nonce = (await post('nonce')).headers['dpop-nonce'];
    return signPossession(
      'dpop+jwt',
      { jti: randomToken(), htm: 'POST', htu: `${issuer.url}/oid4vci/api/${endpoint}`, nonce, ...claims },
      signer,
    );
  };

  test('the token endpoint asks for a nonce, which works once', async () => {
    const offer = await createOffer(issuer);
    const challenge = await redeem(offer).set('dpop', await dpop('token', { nonce: undefined }));
    expectRefusal(challenge, 400, 'use_dpop_nonce');
    expectRefusal(await redeem(offer).set('dpop', await dpop('nonce')), 400, 'invalid_dpop_proof', 'htu');
    const answer = await dpop('token', { nonce: challenge.headers['dpop-nonce'] });
    expect((await redeem(offer).set('dpop', answer)).body.token_type).toBe('DPoP');
    expectRefusal(await redeem(await createOffer(issuer)).set('dpop', answer), 400, 'use_dpop_nonce');
  });

  test('a bound token needs its key, and takes a padded ath', async () => {
    const { access_token } = (await redeem(await createOffer(issuer)).set('dpop', await dpop('token'))).body;
    const request = requestFor(await proof());
    const ask = async (claims, signer, scheme = 'DPoP') =>
      post('credential')
        .set({
          authorization: `${scheme} ${access_token}`,
          dpop: await dpop('credential', { ath: sha256(access_token), ...claims }, signer),
        })
        .send(request);
    expectRefusal(await ask({}, key, 'Bearer'), 401, 'invalid_token', 'bound');
    expectRefusal(await ask({}, newSigner()), 401, 'invalid_dpop_proof', 'bound to');
    expectRefusal(await ask({ ath: sha256('other') }), 401, 'invalid_dpop_proof', 'ath');
    expectRefusal(await ask({ htm: 'GET' }), 401, 'invalid_dpop_proof', 'htm');
    expect((await ask({ nonce: 'stale' })).headers).toMatchObject({
      'www-authenticate': expect.stringContaining('use_dpop_nonce'),
      'dpop-nonce': expect.any(String),
    });
    expect((await ask({ ath: `${sha256(access_token)}=` })).status).toBe(200);
  });
});

test('request and response are encrypted and compressed, and a bad key costs the wallet nothing', async () => {
  const { credential_request_encryption: offered } = (
    await issuer.api.get('/.well-known/openid-credential-issuer')
  ).body;
  expect(offered).toMatchObject({
    jwks: { keys: [{ alg: 'ECDH-ES', kid: expect.any(String) }] },
    zip_values_supported: ['DEF'],
    encryption_required: false,
  });
  const [{ token }, { d, ...jwk }, request] = [
    await redeemed(),
    generateDecryptionKey(),
    requestFor(await proof()),
  ];
  const ask = async (changes, recipient = offered.jwks.keys[0]) => {
    const credential_response_encryption = {
      jwk: { ...jwk, alg: 'ECDH-ES' },
      alg: 'ECDH-ES',
      enc: 'A128GCM',
      zip: 'DEF',
      ...changes,
    };
    const jwe = await encryptJson(
      { ...request, credential_response_encryption },
      { jwk: recipient, enc: 'A256GCM', zip: 'DEF' },
    );
    return post('credential')
      .auth(token.access_token, { type: 'bearer' })
      .type('application/jwt')
      .buffer()
      .send(jwe);
  };
  expectRefusal(
    await ask({ jwk: { ...jwk, y: jwk.x } }),
    400,
    'invalid_encryption_parameters',
    'not a point',
  );
  expectRefusal(await ask({ enc: 'A128CBC-HS256' }), 400, 'invalid_encryption_parameters', 'enc');
  expectRefusal(await ask({}, jwk), 400, 'invalid_encryption_parameters', 'kid');
  const { headers, text, body } = await ask({});
  const jwe = text ?? body.toString();
  expect([headers['content-type'], decodeProtectedHeader(jwe)]).toMatchObject([
    'application/jwt',
    { enc: 'A128GCM', zip: 'DEF', kid: jwk.kid },
  ]);
  expect(
    JSON.parse(Buffer.from((await compactDecrypt(jwe, { ...jwk, d })).plaintext)).credentials,
  ).toHaveLength(1);
});

test('metadata is signed for Accept: application/jwt, and types have metadata', async () => {
  const plain = (await issuer.api.get('/.well-known/openid-credential-issuer')).body;
  const answer = await fetch(`${issuer.url}/.well-known/openid-credential-issuer`, {
    headers: { accept: 'application/jwt' },
  });
  expect(answer.headers.get('content-type')).toBe('application/jwt');
  const jwt = parseJwt(await answer.text(), 'it');
  expect(jwt).toMatchObject({
    header: { typ: 'openidvci-issuer-metadata+jwt' },
    payload: { ...plain, sub: issuer.url, iss: issuer.identity.did },
  });
  expect(isSignedBy(jwt, importPublicJwk(await publishedJwk(jwt.header.kid), 'it'))).toBe(true);
  expect((await issuer.api.get('/oid4vci/vct/demo-id-v1')).body).toMatchObject({
    vct: 'demo-id-v1',
    name: 'Demo ID',
    claims: { 0: { path: ['given_name'], sd: 'always' } },
  });
  await issuer.api.get('/oid4vci/vct/other').expect(404);
});

test('an offer by reference can be fetched until it is used', async () => {
  const { deeplink } = await createOffer(issuer, { offer_by_reference: true });
  expect(await collect(deeplink)).toHaveLength(1);
  expect((await fetch(new URL(deeplink).searchParams.get('credential_offer_uri'))).status).toBe(404);
});

test('an issuer under a path, with two types, that requires DPoP and encryption', async () => {
  const types = {
    boat: { format: 'vc+sd-jwt', vct: '${external-url}/oid4vci/vct/boat' },
    'demo-id': { format: 'dc+sd-jwt', vct: 'v' },
  };
  const strict = await stack.issuer(
    (url) => ({
      EXTERNAL_URL: `${url}/city/hall/`,
      DPOP_REQUIRED: 'true',
      ENCRYPTION_REQUIRED: 'true',
      DEEPLINK_SCHEMA: 'wallet://',
      METADATA_CONFIG_FILE: scratchFile({ credential_configurations_supported: types }),
    }),
    issuer.identity,
  );
  for (const name of ['openid-credential-issuer', 'oauth-authorization-server']) {
    for (const path of [
      `/.well-known/${name}`,
      `/.well-known/${name}/city/hall`,
      `/city/hall/.well-known/${name}`,
    ])
      await strict.api.get(path).expect(200);
  }
  await strict.api.get(`/city/hall${OFFERS}/none`).expect(404, /no route/);
  const link = async () =>
    (await createOffer(strict, { metadata_credential_supported_id: ['boat', 'demo-id'] })).deeplink;
  expect(await link()).toMatch(/^wallet:\/\/\?/);
  await expect(collect(await link(), { dpop: false })).rejects.toMatchObject({ code: 'invalid_dpop_proof' });
  await expect(collect(await link(), { encrypt: false })).rejects.toMatchObject({
    code: 'invalid_encryption_parameters',
  });
  const [{ credential }] = await collect(await link());
  expect(await (await fetch(credential.type)).json()).toEqual({
    vct: `${strict.url}/city/hall/oid4vci/vct/boat`,
  });
});
