// An issuer under the profile haip.
import { beforeAll, describe, expect, test } from '@jest/globals';
import { signStatusListToken, StatusList } from '@svc-trust/credentials';
import { createKeySigner, generatePrivateKey, parseJwt, randomToken, signJwt } from '@svc-trust/crypto';
import {
  attesterOf,
  expectRefusal,
  ForeignCertificate,
  ForeignIssuer,
  NAMES,
  newSigner,
  nowSec,
  offerOf,
  OFFERS,
  placeOn,
  refreshed,
  refusal,
  scratchFile,
  serviceType,
  sessionFor,
  times,
  useClaimsCallback,
  useMockServer,
  useStack,
  WRITE_LIST,
} from '@svc-trust/testing';
import { attestKeys, attestWallet, CLIENT_ID, collectAll } from '@svc-trust/wallet';

const HIGH = { key_storage: ['iso_18045_high'] };
const sdJwt = (more) => ({ format: 'dc+sd-jwt', vct: 'a', ...more });
const TYPES = {
  inHeader: sdJwt({ proof_types_supported: { jwt: { key_attestations_required: HIGH } } }),
  alone: sdJwt({ proof_types_supported: { attestation: { key_attestations_required: HIGH } } }),
  pass: sdJwt({ issuance: { renewable: true }, cryptographic_binding_methods_supported: ['jwk', 'did:jwk'] }),
};
const [stack, server, callback] = [useStack(), useMockServer(), useClaimsCallback()];
const [root, keyRoot, listed, issuing, stranger] = await times(5, (index) =>
  ForeignCertificate.root({ name: `Root ${index}` }),
);
const [provider, keyProvider] = [await root.issue(), await keyRoot.issue()];
const attester = attesterOf(provider);
let issuer, didAttester;
beforeAll(async () => {
  didAttester = await ForeignIssuer.on(server);
  const services = [
    { certificate: listed, type: serviceType('WalletSolution/Issuance') },
    { certificate: issuing, type: serviceType('PID/Issuance') },
  ];
  const list = {
    format: 'etsi-119-602',
    certificate: stranger.pem,
    file: scratchFile(await WRITE_LIST['etsi-119-602'](services, await stranger.issue())),
  };
  issuer = await stack.certifiedIssuer(
    {
      ...callback.settings(),
      ISSUER_PROFILE: 'haip',
      WALLET_ATTESTERS_FILE: scratchFile({
        certificates: [root.pem],
        dids: [didAttester.did],
        trusted_lists: { eu: list },
      }),
      KEY_ATTESTERS_FILE: scratchFile({ certificates: [scratchFile(keyRoot.pem)] }),
    },
    TYPES,
  );
});

const signedIn = (type, options) => sessionFor({ issuer, types: [type] }, { attester, ...options });

/** A status claim whose entry has this value, in a list that the certificate signs. */
async function statusOf(value, certificate) {
  const [place, list] = [placeOn(server), StatusList.empty(2, 8)];
  list.set(1, value);
  place.serve(await signStatusListToken(list, { sub: place.url, iat: nowSec() }, attesterOf(certificate).by));
  return { status: { status_list: { uri: place.url, idx: 1 } }, place };
}

test('the metadata says what HAIP demands, and is signed under the certificate', async () => {
  expect((await issuer.api.get('/.well-known/oauth-authorization-server')).body).toMatchObject({
    require_pushed_authorization_requests: true,
    code_challenge_methods_supported: ['S256'],
    authorization_response_iss_parameter_supported: true,
    token_endpoint_auth_methods_supported: ['attest_jwt_client_auth'],
    'pre-authorized_grant_anonymous_access_supported': false,
  });
  const signed = await fetch(`${issuer.url}/.well-known/openid-credential-issuer`, {
    headers: { accept: 'application/jwt' },
  });
  const { header, payload } = parseJwt(await signed.text(), 'it');
  expect([header.x5c, payload.sub]).toEqual([issuer.signer.x5c, issuer.url]);
  for (const { scope } of Object.values(payload.credential_configurations_supported))
    expect(scope).toMatch(/^\S+$/);
  expect(payload.credential_configurations_supported.pass.cryptographic_binding_methods_supported).toEqual([
    'jwk',
  ]);
});

test("a spent offer counts as the wallet's own request, and gives none of its claims again", async () => {
  const offer = await offerOf(issuer, 'demo-pid', {
    holder_subject: 'partner',
    credential_subject_data: { ...NAMES, given_name: 'Offered' },
  });
  const nameFor = async () =>
    (await collectAll(await sessionFor(offer, { attester })))[0].credential.claims.given_name;
  expect([await nameFor(), await nameFor()]).toEqual(['Offered', NAMES.given_name]);
  expect(callback.asked()).toMatchObject([
    { reason: 'issuance', management_id: expect.not.stringContaining(offer.id) },
  ]);
});

test('a wallet gets nowhere without PAR, DPoP or an attestation, with either grant', async () => {
  expectRefusal(await issuer.api.get('/oid4vci/api/authorize?client_id=a'), 400, 'invalid_request', 'PAR');
  await expect(signedIn('pass', { attester: undefined })).rejects.toMatchObject(
    refusal(401, 'invalid_client'),
  );
  const offer = await offerOf(issuer, 'pass');
  await expect(sessionFor(offer)).rejects.toMatchObject(refusal(401, 'invalid_client'));
  await expect(sessionFor(offer, { attester, dpop: false })).rejects.toMatchObject(
    refusal(400, 'invalid_dpop_proof'),
  );
  expect(await collectAll(await sessionFor(offer, { attester }))).toHaveLength(1);
  const { body } = await issuer.api
    .post(OFFERS)
    .send({ metadata_credential_supported_id: ['demo-pid'], credential_subject_data: NAMES });
  expect(body.warnings).toEqual([expect.stringContaining('authorization_code')]);
});

describe('a wallet attestation', () => {
  async function push({ by = attester, proof = {}, proofKey, form } = {}) {
    const key = newSigner();
    const claims = { aud: issuer.url, jti: randomToken(), iat: nowSec(), ...proof };
    const headers = {
      'oauth-client-attestation': await attestWallet(key.publicKey, by),
      'oauth-client-attestation-pop': await signJwt(
        { typ: 'oauth-client-attestation-pop+jwt' },
        claims,
        proofKey ?? key,
      ),
    };
    const fields = {
      client_id: CLIENT_ID,
      redirect_uri: 'app://a',
      response_type: 'code',
      scope: 'pass',
      code_challenge: randomToken(),
      code_challenge_method: 'S256',
      ...form,
    };
    const send = () => issuer.api.post('/oid4vci/api/par').set(headers).type('form').send(fields);
    return Object.assign(await send(), { again: send });
  }
  const saying = (claims) => ({ by: { ...attester, claims } });

  test("counts from a certificate, a DID, or a trusted list's wallet provider, and its proof works once", async () => {
    for (const by of [attester, { by: didAttester.signerFor() }, attesterOf(await listed.issue())]) {
      const answer = await push({ by });
      expect(answer.status).toBe(201);
      expectRefusal(await answer.again(), 401, 'invalid_client', 'used before');
    }
  });

  test.each([
    ["a stranger's", async () => ({ by: attesterOf(await stranger.issue()) }), 'no trusted certificate'],
    ["a listed issuer's", async () => ({ by: attesterOf(await issuing.issue()) }), 'no trusted certificate'],
    ["a key attester's", () => ({ by: attesterOf(keyProvider) }), 'no trusted certificate'],
    [
      "another DID's",
      async () => ({ by: { by: (await ForeignIssuer.on(server)).signerFor() } }),
      'no attester here',
    ],
    ['forged', () => ({ by: { by: { ...attester.by, signer: newSigner() } } }), 'signature does not match'],
    ['expired', () => saying({ exp: nowSec() - 1 }), 'expired'],
    ['endless', () => saying({ exp: undefined }), 'no exp'],
    ['of another client', () => ({ form: { client_id: 'other' } }), "attestation's sub"],
    ['proven by another key', () => ({ proofKey: newSigner() }), 'not signed by the key'],
    ['proven to another issuer', () => ({ proof: { aud: 'https://other.example' } }), 'aud'],
    ['revoked', async () => saying({ status: (await statusOf(1, provider)).status }), 'revoked'],
    ['with a status that cannot be looked up', () => saying({ status: { other: 1 } }), 'cannot be checked'],
  ])('is refused if it is %s', async (_, options, cause) => {
    expectRefusal(await push(await options()), 401, 'invalid_client', cause);
  });

  test('passes with a valid status, and gets 503 while that cannot be read', async () => {
    const { status, place } = await statusOf(0, provider);
    expect((await push(saying({ status }))).status).toBe(201);
    place.serve(undefined);
    expectRefusal(await push(saying({ status })), 503, 'temporarily_unavailable', 'status list');
  });

  test('binds the refresh token to its key, and the token before works until its successor is used', async () => {
    const first = await signedIn('pass');
    await collectAll(first);
    const other = { attester, walletKey: generatePrivateKey('ES256') };
    await expect(refreshed(first, other)).rejects.toMatchObject(refusal(400, 'invalid_grant', 'attestation'));
    const [lost, second] = [await refreshed(first, { attester }), await refreshed(first, { attester })];
    await expect(refreshed(lost, { attester })).rejects.toMatchObject(refusal(400, 'invalid_grant'));
    expect(await collectAll(await refreshed(second, { attester }))).toHaveLength(1);
    await expect(refreshed(first, { attester })).rejects.toMatchObject(refusal(400, 'invalid_grant'));
  });
});

describe.each(['inHeader', 'alone'])('a key attestation %s', (type) => {
  let session;
  beforeAll(async () => (session = await signedIn(type)));

  async function ask({ claims, by = keyProvider, signer } = {}) {
    const [keys, nonce] = [
      await times(3, () => createKeySigner(generatePrivateKey('ES256'))),
      await session.newNonce(),
    ];
    const token = await attestKeys(
      keys.map(({ publicKey }) => publicKey),
      { ...HIGH, nonce },
      attesterOf(by, claims),
    );
    const proofs =
      type === 'alone'
        ? { attestation: [token] }
        : { jwt: await session.proveKeys([signer ?? keys[1]], nonce, { key_attestation: token }) };
    return session.request(session.offer.metadata.credential_endpoint, {
      credential_configuration_id: type,
      proofs,
    });
  }

  test.each([
    ["a wallet attester's", () => ({ by: provider }), 'no trusted certificate'],
    ['too weak', () => ({ claims: { key_storage: ['iso_18045_basic'] } }), 'key_storage'],
    ['expired', () => ({ claims: { exp: nowSec() - 1 } }), 'expired'],
    ['without a nonce', () => ({ claims: { nonce: undefined } }), 'no nonce'],
    ['suspended', async () => ({ claims: { status: (await statusOf(2, keyProvider)).status } }), 'suspended'],
    ...(type === 'alone' ? [] : [['of other keys', () => ({ signer: newSigner() }), 'does not attest']]),
  ])('is refused if it is %s', async (_, options, cause) => {
    await expect(ask(await options())).rejects.toMatchObject(refusal(400, 'invalid_proof', cause));
  });

  test('cannot be left out or be stale, and gets a credential for each of its keys', async () => {
    const plain = {
      credential_configuration_id: type,
      proofs: { jwt: await session.proveKeys([newSigner()]) },
    };
    await expect(session.request(session.offer.metadata.credential_endpoint, plain)).rejects.toMatchObject(
      refusal(400, 'invalid_proof', 'attest'),
    );
    await expect(ask({ claims: { nonce: randomToken(16) } })).rejects.toMatchObject({
      detail: expect.stringContaining('nonce'),
    });
    expect((await ask()).credentials).toHaveLength(3);
  });
});
