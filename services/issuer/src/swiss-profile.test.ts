import { createPublicKey, hash } from 'node:crypto';
import { beforeAll, expect, test } from '@jest/globals';
import {
  createOffer,
  createStatusList,
  expectRefusal,
  ForeignIssuer,
  newSigner,
  offerBody,
  offerOf,
  OFFERS,
  orderOf,
  publishedStatusesOf,
  refreshed,
  refusal,
  scratchFile,
  sessionFor,
  statusOf,
  useClaimsCallback,
  useMockServer,
  useStack,
} from '@svc-trust/testing';
import { attestKeys, collect, collectAll, readOffer, signPossession } from '@svc-trust/wallet';
import { decodeProtectedHeader, jwtVerify } from 'jose';

const [ISSUANCE, VC] = ['swiss-profile-issuance:1.0.0', 'swiss-profile-vc:1.0.0'];
const OCA = {
  capture_bases: [{ type: 'spec/capture_base/1.0', attributes: { given_name: 'Text' } }],
  overlays: [],
};
const SCHEMA = { type: 'object', required: ['given_name'] };
const HIGH = { key_storage: ['iso_18045_high'] };

const [stack, server, callback] = [useStack(), useMockServer(), useClaimsCallback()];
let issuer, attester;
beforeAll(async () => {
  attester = await ForeignIssuer.on(server);
  const display = [{ name: 'Card', locale: 'de-CH' }];
  const types = {
    'demo-id': {
      format: 'vc+sd-jwt',
      vct: 'demo-id-v1',
      aka_vcts: ['older-v1'],
      cryptographic_binding_methods_supported: ['jwk', 'did:jwk'],
      proof_types_supported: { jwt: { proof_signing_alg_values_supported: ['EdDSA', 'ES256'] } },
    },
    card: {
      format: 'dc+sd-jwt',
      vct: 'card-v1',
      credential_metadata: { display, claims: [{ path: ['given_name'], display }] },
      issuance: { oca_bundle: scratchFile(OCA), credential_schema: SCHEMA, renewable: true, revocable: true },
    },
    linked: {
      format: 'dc+sd-jwt',
      vct: '${external-url}/oid4vci/vct/linked',
      credential_metadata: { display },
    },
    hardware: {
      format: 'dc+sd-jwt',
      vct: 'hardware-v1',
      proof_types_supported: { jwt: { key_attestations_required: HIGH } },
    },
    licence: { format: 'mso_mdoc', doctype: 'org.iso.18013.5.1.mDL' },
  };
  issuer = await stack.issuer({
    ISSUER_PROFILE: 'swiss',
    OFFER_BY_REFERENCE: 'true',
    METADATA_CONFIG_FILE: scratchFile({
      batch_credential_issuance: { batch_size: 2 },
      credential_configurations_supported: types,
    }),
    KEY_ATTESTERS_FILE: scratchFile({ dids: [attester.did] }),
    ...callback.settings(),
  });
});

async function signed(name) {
  const answer = await fetch(`${issuer.url}/.well-known/${name}`, { headers: { accept: 'application/jwt' } });
  const key = createPublicKey(issuer.identity.keys.assertion);
  const { payload, protectedHeader } = await jwtVerify(await answer.text(), key, { subject: issuer.url });
  expect([protectedHeader, payload]).toMatchObject([
    { kid: `${issuer.identity.did}#assert-key-01`, profile_version: ISSUANCE },
    { profile_version: ISSUANCE, iat: expect.any(Number) },
  ]);
  return payload;
}

async function checked(url, integrity) {
  const bytes = Buffer.from(await (await fetch(url)).arrayBuffer());
  expect(integrity).toBe(`sha256-${hash('sha256', bytes, 'base64')}`);
  return JSON.parse(bytes);
}

test('the signed metadata has only what the swiyu wallets can parse, and the start says what was changed', async () => {
  const metadata = await signed('openid-credential-issuer');
  const encryption = { encryption_required: true, enc_values_supported: ['A256GCM'] };
  expect(metadata).toMatchObject({
    credential_request_encryption: encryption,
    credential_response_encryption: encryption,
    batch_credential_issuance: { batch_size: 10 },
  });
  expect(metadata).not.toHaveProperty('notification_endpoint');
  const { 'demo-id': type, card, licence } = metadata.credential_configurations_supported;
  expect([type, card.credential_refresh_disabled, licence]).toEqual([
    {
      format: 'dc+sd-jwt',
      vct: 'demo-id-v1',
      cryptographic_binding_methods_supported: ['jwk'],
      credential_signing_alg_values_supported: ['ES256'],
      proof_types_supported: { jwt: { proof_signing_alg_values_supported: ['ES256'] } },
      credential_refresh_disabled: true,
    },
    false,
    undefined,
  ]);
  for (const name of ['oauth-authorization-server', 'openid-configuration'])
    expect((await signed(name)).dpop_signing_alg_values_supported).toEqual(['ES256']);
  for (const warning of [
    'raised to 10',
    'licence: it is left out',
    'aka_vcts: it is left out',
    'OFFER_BY_REFERENCE: it has no effect',
    'TRUST_REGISTRY_URL: not set',
  ])
    expect(issuer.log()).toContain(warning);
});

test('a batch has one credential for each proof, even if its list runs out, and all carry the profile', async () => {
  const list = await createStatusList(issuer, 2, 4);
  const { deeplink } = await createOffer(issuer, { status_lists: [list.statusRegistryUrl] });
  expect(deeplink).toContain('credential_offer=');
  const session = await sessionFor({ deeplink });
  const held = await collectAll(session, 10);
  expect(await publishedStatusesOf(held)).toEqual(Array(10).fill(0));
  const { header, payload } = held[0].credential.sdJwt.jwt;
  expect(header).toMatchObject({ typ: 'dc+sd-jwt', profile_version: VC });
  expect(Object.keys(payload).sort()).toEqual(['_sd', '_sd_alg', 'cnf', 'iat', 'iss', 'status', 'vct']);
  for (const one of [held[0], held[9]])
    expect(decodeProtectedHeader(await (await fetch(statusOf(one).uri)).text()).profile_version).toBe(VC);
});

test('a wallet must use DPoP and encryption, and gets no notification_id', async () => {
  const { deeplink } = await createOffer(issuer);
  await expect(collect(deeplink, { dpop: false })).rejects.toMatchObject(refusal(400, 'invalid_dpop_proof'));
  const session = await sessionFor({ deeplink });
  const { credential_endpoint: url } = session.offer.metadata;
  const order = {
    credential_configuration_id: 'demo-id',
    proofs: await session.proofsFor('demo-id', [newSigner()]),
  };
  await expect(
    session.client.post(url, 'application/json', JSON.stringify(order), session.accessToken),
  ).rejects.toMatchObject(refusal(400, 'invalid_encryption_parameters'));
  expect(Object.keys(await session.request(url, order))).toEqual(['credentials']);
});

test.each([
  [{ tx_code: {} }, 'tx_code'],
  [{ offer_by_reference: true }, 'offer_by_reference'],
  [{ holder_subject: 'someone' }, 'holder_subject'],
  [{ metadata_credential_supported_id: ['licence'] }, 'metadata_credential_supported_id'],
  [
    {
      configuration_override: {
        issuer_did: 'did:tdw:QmPsui8ffosRTxUBP8vJoejauqEUGvhmWe77BNo1StgLk7:a.example',
      },
    },
    'issuer_did',
  ],
])('an offer with %j gets 400, which names the profile', async (changes, field) => {
  const answer = await issuer.api.post(OFFERS).send(offerBody(changes));
  expectRefusal(answer, 400, 'invalid_request', new RegExp(`${field}: .*ISSUER_PROFILE=swiss`));
});

test('a credential leads to its type metadata, and that to its OCA bundle and schema, each with its hash', async () => {
  const [{ credential }] = await collect((await offerOf(issuer, 'card')).deeplink);
  const { vct_metadata_uri: uri, 'vct_metadata_uri#integrity': integrity } = credential.sdJwt.jwt.payload;
  const metadata = await checked(uri, integrity);
  expect(metadata).toMatchObject({
    vct: 'card-v1',
    profile_version: VC,
    display: [{ lang: 'de-CH', locale: 'de-CH', name: 'Card' }],
    claims: [{ display: [{ lang: 'de-CH', label: 'Card' }] }],
  });
  const { oca } = metadata.display[0].rendering;
  expect(await checked(oca.uri, oca['uri#integrity'])).toEqual({ profile_version: VC, ...OCA });
  expect(await checked(metadata.schema_uri, metadata['schema_uri#integrity'])).toEqual(SCHEMA);

  const [{ credential: linked }] = await collect((await offerOf(issuer, 'linked')).deeplink);
  expect((await checked(linked.type, linked.claims['vct#integrity'])).display[0].lang).toBe('de-CH');
});

test('a batch is renewed with the access token, and later with the refresh token', async () => {
  const session = await sessionFor(await offerOf(issuer, 'card'));
  const renew = async (using) => (await (await orderOf(using, 'card', 2)).send()).length;
  expect([await renew(session), await renew(session), await renew(await refreshed(session))]).toEqual([
    2, 2, 2,
  ]);
  expect(callback.asked().map(({ reason }) => reason)).toEqual(['renewal', 'renewal']);
});

const attest = (keys, claims = HIGH, by = attester) =>
  attestKeys(
    keys.map(({ publicKey }) => publicKey),
    { iss: by.did, ...claims },
    { by: by.signerFor() },
  );

test('keys are attested ahead by a DID, without a nonce, and only those that sign a proof get a credential', async () => {
  const session = await sessionFor(await offerOf(issuer, 'hardware'));
  const keys = [newSigner(), newSigner()];
  const send = async (attestationOf) => {
    const nonce = await session.newNonce();
    const proofs = keys.map(async (key) =>
      session.proveKeys([key], nonce, { key_attestation: await attestationOf(key) }),
    );
    const order = {
      credential_configuration_id: 'hardware',
      proofs: { jwt: (await Promise.all(proofs)).flat() },
    };
    return session.request(session.offer.metadata.credential_endpoint, order);
  };
  const stranger = await ForeignIssuer.on(server);
  for (const [attestationOf, cause] of [
    [(key) => attest([key], HIGH, stranger), 'no attester here'],
    [(key) => attest([key], { key_storage: ['iso_18045_basic'] }), 'key_storage'],
    [() => attest([newSigner()]), 'does not attest'],
  ])
    await expect(send(attestationOf)).rejects.toMatchObject(refusal(400, 'invalid_proof', cause));
  expect((await send((key) => attest([key, newSigner()]))).credentials).toHaveLength(2);
});

test("an attestation in the first DPoP proof must be of that proof's key", async () => {
  const { code, server: metadata } = await readOffer((await offerOf(issuer, 'hardware')).deeplink);
  const key = newSigner();
  const trade = async (attested) => {
    const nonce = (await issuer.api.post('/oid4vci/api/nonce')).headers['dpop-nonce'];
    const claims = { jti: nonce, htm: 'POST', htu: metadata.token_endpoint, nonce };
    return issuer.api
      .post('/oid4vci/api/token')
      .set(
        'dpop',
        await signPossession('dpop+jwt', claims, key, { key_attestation: await attest([attested]) }),
      )
      .type('form')
      .send({
        grant_type: 'urn:ietf:params:oauth:grant-type:pre-authorized_code',
        'pre-authorized_code': code,
      });
  };
  expectRefusal(await trade(newSigner()), 400, 'invalid_dpop_proof', 'does not attest');
  expect((await trade(key)).status).toBe(200);
});
