import { expect, test } from '@jest/globals';
import { exportPublicJwk, generatePrivateKey } from '@svc-trust/crypto';
import {
  expectRefusal,
  ForeignCertificate,
  NAMES,
  offerOf,
  OFFERS,
  publishedStatusesOf,
  scratchFile,
  statusOf,
  useMockServer,
  useStack,
  verdictOn,
} from '@svc-trust/testing';
import { collect } from '@svc-trust/wallet';

const [stack, server] = [useStack(), useMockServer()];
const PASS = { format: 'dc+sd-jwt', vct: 'demo-id-v1', issuance: { revocable: true } };
const metadataWith = (types) =>
  scratchFile({ credential_configurations_supported: { pass: PASS, ...types } });

test("an issuer with a DID and a certificate keeps the DID's lists in the registry, and the others itself", async () => {
  const signer = await (await ForeignCertificate.root()).issue();
  const issuer = await stack.issuer({
    X509_CERTIFICATE_CHAIN: signer.pem,
    X509_SIGNING_KEY: signer.keyPem,
    METADATA_CONFIG_FILE: metadataWith({ card: { ...PASS, issuance: { signer: 'x509', revocable: true } } }),
  });
  const offer = await offerOf(issuer, ['pass', 'card']);
  const held = await collect(offer.deeplink);
  expect(held.map((one) => [one.credential.claims.iss, new URL(statusOf(one).uri).origin])).toEqual([
    [issuer.identity.did, (await stack.registry()).url],
    ['C=DE, CN=Signer', issuer.url],
  ]);
  await offer.patch('REVOKED').expect(200);
  expect(await publishedStatusesOf(held)).toEqual([1, 1]);

  const body = {
    metadata_credential_supported_id: ['card'],
    credential_subject_data: NAMES,
    status_lists: [statusOf(held[0]).uri],
  };
  expectRefusal(await issuer.api.post(OFFERS).send(body), 400, 'invalid_request', '"signer": "x509"');

  const open = await offerOf(issuer, 'pass');
  await issuer.restart({
    METADATA_CONFIG_FILE: metadataWith({ pass: { ...PASS, issuance: { signer: 'x509' } } }),
  });
  const later = await collect(open.deeplink);
  expect(new URL(statusOf(later[0]).uri).origin).toBe(issuer.url);
  await open.patch('REVOKED').expect(200);
  expect(await publishedStatusesOf(later)).toEqual([1]);
  await issuer.stop();
});

test('an issuer whose DID is a did:web needs no registry', async () => {
  const [did, key] = [`did:web:localhost%3A${new URL(server.url).port}`, generatePrivateKey('ES256')];
  const [kid, pem] = [`${did}#key`, key.export({ type: 'pkcs8', format: 'pem' })];
  const method = { id: kid, type: 'JsonWebKey2020', controller: did, publicKeyJwk: exportPublicJwk(key) };
  server.routes.set(
    '/.well-known/did.json',
    JSON.stringify({ id: did, verificationMethod: [method], assertionMethod: [kid] }),
  );
  const [verifier, issuer] = await Promise.all([
    stack.verifier(),
    stack.start('issuer', (url) => ({
      EXTERNAL_URL: url,
      METADATA_CONFIG_FILE: metadataWith(),
      ISSUER_ID: did,
      DID_SDJWT_VERIFICATION_METHOD: kid,
      DID_STATUS_LIST_VERIFICATION_METHOD: kid,
      SDJWT_KEY: pem,
      STATUS_LIST_KEY: pem,
    })),
  ]);
  const offer = await offerOf(issuer, 'pass');
  const [held] = await collect(offer.deeplink);
  expect(await verdictOn(verifier, held)).toBe(null);
  await offer.patch('REVOKED').expect(200);
  expect(await verdictOn(verifier, held)).toBe('credential_revoked');
});
