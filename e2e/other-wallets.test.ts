import { randomBytes } from 'node:crypto';
import { beforeAll, expect, test } from '@jest/globals';
import { clientAuthenticationAnonymous, setGlobalConfig } from '@openid4vc/oauth2';
import { Openid4vciClient } from '@openid4vc/openid4vci';
import { Openid4vpClient } from '@openid4vc/openid4vp';
import { SDJwtVcInstance } from '@sd-jwt/sd-jwt-vc';
import { exportPublicJwk, generatePrivateKey } from '@svc-trust/crypto';
import {
  createOffer,
  createStatusList,
  dcql,
  hasher,
  nowSec,
  OFFERS,
  PERSON,
  publishedJwk,
  SD_JWT_CONFIG,
  signerOf,
  useStack,
  VERIFICATIONS,
  verifierOf,
} from '@svc-trust/testing';
import { CompactEncrypt, importJWK, jwtVerify, SignJWT } from 'jose';

// The wallet here is @openid4vc with @sd-jwt and jose. None of its protocol code is ours.
setGlobalConfig({ allowInsecureUrls: true });

const stack = useStack();
let issuer, verifier, trustList, list, checker;
beforeAll(async () => {
  [issuer, verifier, trustList] = await Promise.all([
    stack.issuer((url) => ({ EXTERNAL_URL: `${url}/base` })),
    stack.verifier({ VERIFIER_PROFILE: 'oid4vp-1.0' }),
    stack.trustList(),
  ]);
  list = (await createStatusList(issuer)).statusRegistryUrl;
  checker = new SDJwtVcInstance({
    ...SD_JWT_CONFIG,
    verifier: verifierOf(await publishedJwk(`${issuer.identity.did}#assert-key-01`)),
  });
  const statement = {
    type: 'TrustStatementIssuanceV1',
    subject: issuer.identity.did,
    claims: { canIssue: 'demo-id-v1' },
    format: 'ldp_vc',
  };
  await trustList.api.post('/management/api/trust-statements').send(statement).expect(201);
});

const keys = new Map();
function newKey() {
  const key = generatePrivateKey('ES256');
  const publicJwk = exportPublicJwk(key);
  keys.set(publicJwk.x, key);
  return { method: 'jwk', alg: 'ES256', publicJwk };
}

const callbacks = {
  fetch,
  hash: hasher,
  generateRandom: (length) => randomBytes(length),
  clientAuthentication: clientAuthenticationAnonymous(),
  signJwt: async ({ publicJwk }, { header, payload }) => ({
    jwt: await new SignJWT({ ...payload }).setProtectedHeader({ ...header }).sign(keys.get(publicJwk.x)),
    signerJwk: publicJwk,
  }),
  verifyJwt: async ({ didUrl }, { compact }) => {
    const signerJwk = await publishedJwk(didUrl);
    await jwtVerify(compact, await importJWK(signerJwk, 'ES256'));
    return { verified: true, signerJwk };
  },
  encryptJwe: async ({ publicJwk, alg, enc, apu, apv }, data) => ({
    encryptionJwk: publicJwk,
    jwe: await new CompactEncrypt(Buffer.from(data))
      .setProtectedHeader({ alg, enc, kid: publicJwk.kid })
      .setKeyManagementParameters({ apu: Buffer.from(apu, 'base64url'), apv: Buffer.from(apv, 'base64url') })
      .encrypt(await importJWK({ ...publicJwk }, alg)),
  }),
};

async function collect({ offer: changes, count = 1, withDpop = false } = {}) {
  const offer = await createOffer(issuer, { status_lists: [list], ...changes });
  const client = new Openid4vciClient({ callbacks });
  const credentialOffer = await client.resolveCredentialOffer(offer.deeplink);
  const issuerMetadata = await client.resolveIssuerMetadata(credentialOffer.credential_issuer);
  const dpop = withDpop ? { signer: newKey() } : undefined;
  const token = await client.retrievePreAuthorizedCodeAccessTokenFromOffer({
    credentialOffer,
    issuerMetadata,
    txCode: offer.txCode,
    dpop,
  });
  const session = {
    issuerMetadata,
    accessToken: token.accessTokenResponse.access_token,
    dpop: token.dpop,
    credentialConfigurationId: 'demo-id',
  };

  const { c_nonce: nonce } = await client.requestNonce({ issuerMetadata });
  const signers = Array.from({ length: count }, newKey);
  const proofs = await Promise.all(
    signers.map((signer) => client.createCredentialRequestJwtProof({ ...session, signer, nonce })),
  );
  let response = (
    await client.retrieveCredentials({ ...session, proofs: { jwt: proofs.map(({ jwt }) => jwt) } })
  ).credentialResponse;
  if (response.transaction_id) {
    const poll = async () =>
      (await client.retrieveDeferredCredentials({ ...session, transactionId: response.transaction_id }))
        .deferredCredentialResponse;
    expect(await poll()).toMatchObject({ interval: 10 });
    await issuer.api.patch(`${OFFERS}/${offer.id}`).send(PERSON).expect(200);
    response = await poll();
  }
  await client.sendNotification({
    ...session,
    notification: { notificationId: response.notification_id, event: 'credential_accepted' },
  });
  return { offer, signers, credentials: response.credentials.map(({ credential }) => credential) };
}

test.each([
  ['plainly', {}],
  ['with tx_code', { offer: { tx_code: { length: 5 } } }],
  ['with DPoP', { withDpop: true }],
  ['as a batch', { count: 3 }],
  [
    'deferred',
    { offer: { credential_subject_data: null, credential_metadata: { deferred: true } }, withDpop: true },
  ],
  ['by reference', { offer: { offer_by_reference: true } }],
])('@openid4vc/openid4vci collects %s; @sd-jwt verifies, and sees the revocation', async (_, options) => {
  const { offer, signers, credentials } = await collect(options);
  const payloads = await Promise.all(
    credentials.map(async (credential) => (await checker.verify(credential)).payload),
  );
  expect(payloads).toMatchObject(signers.map(({ publicJwk }) => ({ ...PERSON, cnf: { jwk: publicJwk } })));
  await offer.patch('REVOKED').expect(200);
  for (const credential of credentials) await expect(checker.verify(credential)).rejects.toThrow(/status/i);
});

test.each(['direct_post', 'direct_post.jwt'])(
  '@openid4vc/openid4vp completes a %s flow',
  async (response_mode) => {
    const { signers, credentials } = await collect();
    const trust_anchors = [{ did: trustList.identity.did, trust_registry_uri: trustList.url }];
    const { body: created } = await verifier.management.api
      .post(VERIFICATIONS)
      .send({ trust_anchors, dcql_query: dcql(), response_mode })
      .expect(200);

    const client = new Openid4vpClient({ callbacks });
    const { params } = client.parseOpenid4vpAuthorizationRequest({
      authorizationRequest: created.verification_deeplink,
    });
    const resolved = await client.resolveOpenId4vpAuthorizationRequest({
      authorizationRequestPayload: params,
      responseMode: { type: 'direct_post' },
    });
    const { authorizationRequestPayload } = resolved;
    expect([resolved.client.prefix, resolved.dcql.query]).toEqual(['decentralized_identifier', dcql()]);

    const holder = new SDJwtVcInstance({
      ...SD_JWT_CONFIG,
      kbSigner: signerOf(keys.get(signers[0].publicJwk.x)),
      kbSignAlg: 'ES256',
    });
    const kb = {
      payload: { iat: nowSec(), aud: resolved.client.effective, nonce: authorizationRequestPayload.nonce },
    };
    const serverMetadata = {
      authorization_signing_alg_values_supported: [],
      authorization_encryption_alg_values_supported: ['ECDH-ES'],
      authorization_encryption_enc_values_supported: ['A128GCM', 'A256GCM'],
    };
    const answer = await client.createOpenid4vpAuthorizationResponse({
      authorizationRequestPayload,
      authorizationResponsePayload: {
        vp_token: { id: [await holder.present(credentials[0], { given_name: true }, { kb })] },
      },
      jarm:
        response_mode === 'direct_post.jwt'
          ? { encryption: { nonce: 'wallet nonce' }, serverMetadata }
          : undefined,
    });
    const { response } = await client.submitOpenid4vpAuthorizationResponse({
      authorizationRequestPayload,
      ...answer,
    });
    expect([response.status, await response.json()]).toEqual([200, {}]);

    const [claims] = (await verifier.management.api.get(`${VERIFICATIONS}/${created.id}`)).body
      .wallet_response.credential_subject_data.id;
    expect([claims.given_name, claims.family_name]).toEqual([PERSON.given_name, undefined]);
  },
);
