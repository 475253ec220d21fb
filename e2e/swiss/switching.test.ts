// What a business system and a deployment of swiyu 4.x bring along.
import { hash } from 'node:crypto';
import { beforeAll, expect, test } from '@jest/globals';
import { exportPublicJwk, signJwt } from '@svc-trust/crypto';
import {
  createStatusList,
  dcql,
  expectRefusal,
  newSigner,
  nowSec,
  offerBody,
  OFFERS,
  orderOf,
  PERSON,
  scratchFile,
  sessionFor,
  startVerification,
  useStack,
} from '@svc-trust/testing';
import { collect } from '@svc-trust/wallet';

const OCA = '{ "capture_bases": [],\n  "overlays": [] }\n';
const VCT = JSON.stringify({
  vct: 'demo-id-v1',
  display: [
    {
      locale: 'de',
      rendering: { oca: { uri: '${external-url}/oid4vci/oca/cardv1', 'uri#integrity': 'sha256-other' } },
    },
  ],
});

const stack = useStack();
const businessKey = newSigner();
let issuer, verifier;
beforeAll(async () => {
  const old = {
    POSTGRES_JDBC: 'jdbc:postgresql://db/swiyu',
    SWIYU_TRUST_REGISTRY_API_URL: 'https://trust.example',
  };
  [issuer, verifier] = await Promise.all([
    stack.issuer({
      ...old,
      ISSUER_PROFILE: 'swiss',
      SWIYU_STATUS_REGISTRY_CUSTOMER_SECRET: 'an-old-secret',
      ENABLE_JWT_AUTH: 'true',
      APPLICATION_VCTMETADATAFILES_CARDV1: `file:${scratchFile(VCT)}`,
      APPLICATION_OVERLAYSCAPTUREARCHITECTUREMETADATAFILES_CARDV1: `file:${scratchFile(OCA)}`,
      CLOCK_SKEW_SEC: '300',
      SUBJECT_DATA_JWKS: JSON.stringify({ keys: [exportPublicJwk(businessKey.publicKey)] }),
    }),
    stack.verifier({ ...old, SWIYU_TMS_OAUTH_CLIENT_ID: 'old', VERIFIER_PROFILE: 'swiss' }),
  ]);
});

test('each setting that has no effect is named at the start, with ours for it, and never with its value', async () => {
  const said = (name, advice) =>
    new RegExp(`${name}: it is a setting of swiyu 4.x, and has no effect[^"]*${advice}`);
  expect(issuer.log()).toMatch(
    said('SWIYU_STATUS_REGISTRY_CUSTOMER_SECRET', 'SVC_STATUS_REGISTRY_CUSTOMER_SECRET'),
  );
  expect(issuer.log()).toMatch(said('ENABLE_JWT_AUTH', 'MANAGEMENT_AUTH'));
  expect(issuer.log()).not.toContain('an-old-secret');
  expect(verifier.management.log()).toMatch(
    said('SWIYU_TMS_OAUTH_CLIENT_ID', 'TRUST_AUTHORING_CUSTOMER_KEY'),
  );
  for (const service of [issuer, verifier.management, verifier.wallet]) {
    expect(service.log()).toMatch(said('POSTGRES_JDBC', 'MONGODB_URL'));
    expect(service.log()).toMatch(said('SWIYU_TRUST_REGISTRY_API_URL', 'TRUST_REGISTRY_URL'));
  }
  const failed = await issuer.run('--doctor', {
    SVC_PARTNER_ID: '',
    SWIYU_PARTNER_ID: issuer.identity.partnerId,
  });
  expect(failed).toEqual({
    code: 1,
    stdout: expect.stringMatching(/SWIYU_PARTNER_ID: [^]*use SVC_PARTNER_ID/),
  });
});

test('mounted files are served byte for byte at their old URLs, and their faults are named', async () => {
  expect((await issuer.api.get('/oid4vci/oca/cardv1')).text).toBe(OCA);
  expect((await issuer.api.get('/oid4vci/vct/cardv1')).text).toBe(VCT.replace('${external-url}', issuer.url));
  expect(issuer.log()).toContain('it has no lang');
  expect(issuer.log()).toContain(`/oid4vci/oca/cardv1 has sha256-${hash('sha256', OCA, 'base64')}`);
});

test('a deferred offer is followed through the offer routes, where DEFERRED is a status', async () => {
  const body = offerBody({
    credential_metadata: { deferred: true },
    offer_validity_seconds: 0,
    deferred_offer_validity_seconds: 600,
    credential_valid_until: '2099-01-01T00:00:00Z',
    configuration_override: { key_pin: '1234', issuer_did: null },
  });
  const {
    management_id: id,
    offer_id: offerId,
    offer_deeplink: deeplink,
  } = (await issuer.api.post(OFFERS).send(body)).body;
  const path = `${OFFERS}/${id}/offers/${offerId}`;
  expect((await issuer.api.get(`${path}/status`)).body).toEqual({ status: 'OFFERED' });
  await (await orderOf(await sessionFor({ deeplink }), 'demo-id')).send();
  const { body: offer } = await issuer.api.get(path);
  expect(offer).toMatchObject({
    status: 'DEFERRED',
    metadata_credential_supported_id: ['demo-id'],
    holder_jwks: [expect.stringContaining('"crv":"P-256"')],
    deferred_offer_expiration_seconds: 600,
  });
  expect((await issuer.api.get(`${OFFERS}/${id}`)).body).toMatchObject({
    status: 'OFFERED',
    credential_offers: [offer],
  });
  expectRefusal(await issuer.api.get(`${OFFERS}/${id}/offers/other`), 404, 'not_found', 'offer');
});

test('subject data may be a JWT, if a listed key has signed it and it has not expired', async () => {
  const offer = async (signer, exp = nowSec() + 600) =>
    issuer.api.post(OFFERS).send(
      offerBody({
        credential_subject_data: await signJwt({}, { ...PERSON, nbf: nowSec() + 200, exp }, signer),
      }),
    );
  expectRefusal(await offer(newSigner()), 400, 'invalid_request', 'no key of SUBJECT_DATA_JWKS');
  expectRefusal(await offer(businessKey, 1), 400, 'invalid_request', 'expired');
  const [{ credential }] = await collect((await offer(businessKey)).body.offer_deeplink);
  expect([credential.claims.given_name, credential.claims.exp]).toEqual(['Sample', undefined]);
});

test('a POST signs a status list again before it answers', async () => {
  const { id, statusRegistryUrl: url } = await createStatusList(issuer);
  const before = await (await fetch(url)).text();
  await issuer.api
    .post(`/management/api/status-list/${id}`)
    .send({ configuration_override: { key_pin: '1' } })
    .expect(200);
  expect(await (await fetch(url)).text()).not.toBe(before);
});

test("the verifier takes its create body, and warns of an anchor's protocol", async () => {
  const { created, request } = await startVerification(verifier, {
    accepted_issuer_dids: null,
    trust_anchors: [{ did: issuer.identity.did, trust_registry_uri: 'https://trust.example' }],
    jwt_secured_authorization_request: true,
    response_mode: 'direct_post.jwt',
    configuration_override: { key_pin: '1234', key_id: null, client_metadata: { client_name: 'Shop' } },
    dcql_query: dcql({ format: 'vc+sd-jwt' }),
  });
  expect(request.client_metadata.client_name).toBe('Shop');
  expect(created.warnings.join()).toMatch(
    /key_pin: it has no effect.*trust_anchors\[0\].protocol.*no TRUST_REGISTRY_URL/,
  );
});
