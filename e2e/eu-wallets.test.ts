// Other people's libraries collect and check what an issuer under the profile haip gives. None of the wallet's code is ours.
import { createPublicKey, randomBytes, verify, X509Certificate } from 'node:crypto';
import { beforeAll, expect, test } from '@jest/globals';
import { clientAuthenticationClientAttestationJwt, Oauth2Client, setGlobalConfig } from '@openid4vc/oauth2';
import { Openid4vciClient, Openid4vciWalletProvider } from '@openid4vc/openid4vci';
import { CoseKey, Holder } from '@owf/mdoc';
import { getListFromStatusListJWT, StatusListCwt } from '@owf/token-status-list';
import { exportPublicJwk, generatePrivateKey } from '@svc-trust/crypto';
import {
  auth0Mdl,
  cbor,
  ForeignCertificate,
  hasher,
  inDays,
  MDL,
  MDL_NAMESPACE,
  NAMES,
  offerOf,
  scratchFile,
  useClaimsCallback,
  useStack,
} from '@svc-trust/testing';
import { demoSignIn } from '@svc-trust/wallet';
import { jwtVerify, SignJWT } from 'jose';

setGlobalConfig({ allowInsecureUrls: true });

const [CLIENT_ID, REDIRECT] = ['other-wallet', 'other-wallet://done'];
const ELEMENTS = { ...NAMES, issuing_country: 'DE', birth_date: '1990-04-12', portrait: '/9j/2Q==' };
const attested = { key_attestations_required: { key_storage: ['iso_18045_high'] } };
const [stack, callback] = [useStack(), useClaimsCallback()];
const provider = await (await ForeignCertificate.root()).issue();
let issuer;
beforeAll(async () => {
  const attesters = scratchFile({ certificates: [provider.pem] });
  issuer = await stack.certifiedIssuer(
    {
      ...callback.settings(),
      ISSUER_PROFILE: 'haip',
      WALLET_ATTESTERS_FILE: attesters,
      KEY_ATTESTERS_FILE: attesters,
    },
    {
      licence: {
        format: 'mso_mdoc',
        doctype: MDL,
        issuance: { revocable: true, renewable: true },
        proof_types_supported: { jwt: attested, attestation: attested },
      },
    },
  );
});

const keys = new Map();
function newKey() {
  const key = generatePrivateKey('ES256');
  keys.set(exportPublicJwk(key).x, key);
  return { method: 'jwk', alg: 'ES256', publicJwk: exportPublicJwk(key) };
}

const plain = {
  fetch,
  hash: hasher,
  generateRandom: (length) => randomBytes(length),
  signJwt: async ({ publicJwk = exportPublicJwk(provider.key) }, { header, payload }) => ({
    jwt: await new SignJWT({ ...payload })
      .setProtectedHeader({ ...header })
      .sign(keys.get(publicJwk.x) ?? provider.key),
    signerJwk: publicJwk,
  }),
};
const attester = new Openid4vciWalletProvider({ callbacks: plain });
const attesting = { signer: { method: 'x5c', alg: 'ES256', x5c: provider.x5c }, expiresAt: inDays(1) };

/** Signs in for an offer, collects with a key attestation in the proof, renews, and collects with one that stands alone. */
async function collectAndRenew(deeplink) {
  const clientAttestationJwt = await attester.createWalletAttestationJwt({
    ...attesting,
    clientId: CLIENT_ID,
    confirmation: { jwk: newKey().publicJwk },
  });
  const callbacks = {
    ...plain,
    clientAuthentication: clientAuthenticationClientAttestationJwt({
      clientAttestationJwt,
      callbacks: plain,
    }),
  };
  const client = new Openid4vciClient({ callbacks });
  const credentialOffer = await client.resolveCredentialOffer(deeplink);
  const issuerMetadata = await client.resolveIssuerMetadata(credentialOffer.credential_issuer);
  const flow = {
    credentialOffer,
    issuerMetadata,
    clientId: CLIENT_ID,
    redirectUri: REDIRECT,
    dpop: { signer: newKey() },
  };
  const { authorizationRequestUrl, pkce } = await client.initiateAuthorization({ ...flow, scope: 'licence' });
  const authorizationCode = new URL(
    await demoSignIn('partner', REDIRECT).open(authorizationRequestUrl),
  ).searchParams.get('code');
  const token = await client.retrieveAuthorizationCodeAccessTokenFromOffer({
    ...flow,
    authorizationCode,
    pkceCodeVerifier: pkce.codeVerifier,
  });

  async function collect({ accessTokenResponse, dpop }, form) {
    const session = {
      issuerMetadata,
      accessToken: accessTokenResponse.access_token,
      dpop,
      credentialConfigurationId: 'licence',
    };
    const [{ c_nonce: nonce }, signers] = [
      await client.requestNonce({ issuerMetadata }),
      [newKey(), newKey()],
    ];
    const attestedKeys = signers.map(({ publicJwk }) => publicJwk);
    const keyAttestationJwt = await attester.createKeyAttestationJwt({
      ...attesting,
      attestedKeys,
      nonce,
      keyStorage: ['iso_18045_high'],
    });
    const proof =
      form === 'jwt'
        ? (
            await client.createCredentialRequestJwtProof({
              ...session,
              signer: signers[0],
              nonce,
              keyAttestationJwt,
            })
          ).jwt
        : keyAttestationJwt;
    const { credentialResponse } = await client.retrieveCredentials({
      ...session,
      proofs: { [form]: [proof] },
    });
    return credentialResponse.credentials.map(({ credential }) => credential);
  }
  const first = await collect(token, 'jwt');
  const renewed = await new Oauth2Client({ callbacks }).retrieveRefreshTokenAccessToken({
    authorizationServerMetadata: issuerMetadata.authorizationServers[0],
    refreshToken: token.accessTokenResponse.refresh_token,
    dpop: token.dpop,
  });
  return [...first, ...(await collect(renewed, 'attestation'))];
}

const certificateOf = (der) => new X509Certificate(der);
const OWF_CONTEXT = {
  fetch,
  crypto: { digest: ({ digestAlgorithm, bytes }) => hasher(bytes, digestAlgorithm) },
  cose: {
    sign1: {
      verify: ({ toBeVerified, signature, key }) =>
        verify(
          'sha256',
          toBeVerified,
          { key: createPublicKey({ key: key.jwk, format: 'jwk' }), dsaEncoding: 'ieee-p1363' },
          signature,
        ),
    },
  },
  x509: {
    getSubjectNameField: ({ certificate, field }) =>
      [certificateOf(certificate).toLegacyObject().subject[field] ?? []].flat(),
    getPublicKey: ({ certificate }) =>
      CoseKey.fromJwk({ ...certificateOf(certificate).publicKey.export({ format: 'jwk' }), alg: 'ES256' }),
    verifyCertificateChain({ trustedCertificates: [root], x5chain }) {
      expect(certificateOf(x5chain[0]).verify(certificateOf(root).publicKey)).toBe(true);
      return { chain: [...x5chain, root] };
    },
    getCertificateData({ certificate }) {
      const { issuer: issuerName, subject: subjectName, validFrom, validTo } = certificateOf(certificate);
      return { issuerName, subjectName, notBefore: new Date(validFrom), notAfter: new Date(validTo) };
    },
  },
};

let offer, mdocs;

test('@openid4vc/openid4vci signs in, brings both attestations in each form, and renews', async () => {
  callback.answerWith(200, { credential_subject_data: ELEMENTS });
  offer = await offerOf(issuer, 'licence', { credential_subject_data: ELEMENTS, holder_subject: 'partner' });
  mdocs = await collectAndRenew(offer.deeplink);
  expect([mdocs.length, callback.asked()]).toMatchObject([4, [{ reason: 'renewal' }]]);
});

test('@auth0/mdl verifies those mdocs', async () => {
  const { Verifier, parse } = auth0Mdl();
  for (const token of mdocs) {
    // A DeviceResponse of one document, around the IssuerSigned as it came.
    const head = cbor({ version: '1.0', status: 0, documents: [{ docType: MDL, issuerSigned: null }] });
    const response = Buffer.concat([head.subarray(0, -1), Buffer.from(token, 'base64url')]);
    const checks = [];
    await new Verifier([issuer.root.pem]).verify(response, { onCheck: (check) => checks.push(check) });
    const ofIssuer = checks.filter(({ category }) => category !== 'DEVICE_AUTH');
    expect([ofIssuer.length > 8, ofIssuer.filter(({ status }) => status === 'FAILED')]).toEqual([true, []]);
    expect(parse(response).documents[0].getIssuerNameSpace(MDL_NAMESPACE)).toMatchObject(NAMES);
  }
});

test('@owf/mdoc verifies them until they are revoked, and @owf/token-status-list reads both forms of their list', async () => {
  const trustedCertificates = [{ issuance: [issuer.root.der], status: [issuer.root.der] }];
  const check = (issuerSigned) =>
    Holder.verifyIssuerSigned({ issuerSigned, trustedCertificates }, OWF_CONTEXT);
  for (const token of mdocs) await check(token);
  await offer.patch('REVOKED').expect(200);
  for (const token of mdocs) await expect(check(token)).rejects.toThrow(/status/i);

  const { uri, indexes } = (await issuer.api.get(`/management/api/credentials/${offer.id}`)).body.status_list;
  const read = (form) => fetch(uri, { headers: { accept: `application/statuslist+${form}` } });
  const jwt = await (await read('jwt')).text();
  await jwtVerify(jwt, createPublicKey(issuer.signer.key), { subject: uri, typ: 'statuslist+jwt' });
  const cwt = StatusListCwt.fromToken(new Uint8Array(await (await read('cwt')).arrayBuffer()));
  for (const list of [getListFromStatusListJWT(jwt), cwt.payload.statusList])
    expect([indexes.map((index) => list.getStatus(index)), list.statusList.filter(Boolean).length]).toEqual([
      [1, 1, 1, 1],
      4,
    ]);
});
