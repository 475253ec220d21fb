import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { generatePrivateKey, readCertificate } from '@svc-trust/crypto';
import { buildDocument } from '@svc-trust/did';
import {
  createHsmToken,
  dcql,
  describeWithHsm,
  expectRefusal,
  ForeignCertificate,
  inDays,
  SAVED_FORMS,
  scratchFile,
  startVerification,
  useMockServer,
  useStack,
  VERIFICATIONS,
} from '@svc-trust/testing';
import { readRequest } from '@svc-trust/wallet';

const [stack, server] = [useStack(), useMockServer()];
const body = { profile: 'haip', accepted_issuer_urls: ['https://issuer.example'], dcql_query: dcql() };
const hashOf = ({ der }) => `x509_hash:${hash('sha256', der, 'base64url')}`;

/** As a wallet reads it, which checks the signature and the client id. */
async function requestOf(verifier, changes, root = verifier.root) {
  const { created, jwt } = await startVerification(verifier, { ...body, ...changes });
  const options = {
    allowInsecureLoopback: true,
    trustedCertificates: root && [readCertificate(root.der, 'it')],
  };
  return { ...(await readRequest(created.verification_deeplink, options)), header: jwt.header, created };
}

describe('with a certificate and no DID,', () => {
  let verifier;
  beforeAll(async () => (verifier = await stack.certifiedVerifier()));

  test('the request names the leaf, by its hash or its host, and leaves the root out', async () => {
    const { reader } = verifier;
    expect(await requestOf(verifier)).toMatchObject({
      client_id: hashOf(reader),
      header: { x5c: reader.x5c },
    });
    const byHost = { profile: 'oid4vp-1.0', client_id_prefix: 'x509_san_dns' };
    expect((await requestOf(verifier, byHost)).client_id).toBe('x509_san_dns:localhost');
    const elsewhere = await verifier.management.api
      .post(VERIFICATIONS)
      .send({ ...body, ...byHost, configuration_override: { external_url: 'https://other.example' } });
    expect(elsewhere.body.warnings).toEqual([expect.stringContaining('not for the host "other.example"')]);
  });

  test('a profile that needs a DID is refused', async () => {
    expectRefusal(
      await verifier.management.api.post(VERIFICATIONS).send({ ...body, profile: 'svc' }),
      400,
      'invalid_request',
      'no VERIFIER_DID',
    );
  });

  test('a metric has the days left', async () => {
    expect(Math.round(await verifier.wallet.metric('svc_certificate_days_left'))).toBe(300);
  });

  test('the doctor reads the files as people save them', async () => {
    const { reader, root, wallet } = verifier;
    for (const form of Object.values(SAVED_FORMS)) {
      const files = {
        X509_CERTIFICATE_CHAIN: '',
        X509_SIGNING_KEY: '',
        X509_CERTIFICATE_CHAIN_FILE: scratchFile(form(reader.pem + root.pem)),
        X509_SIGNING_KEY_FILE: scratchFile(form(reader.keyPem)),
      };
      expect(await wallet.run('--doctor', files)).toEqual({
        code: 0,
        stdout: expect.stringContaining('it matches the key'),
      });
    }
  });

  test.each([
    ['the key does not match', ({ root }) => ({ X509_SIGNING_KEY: root.keyPem })],
    ['X509_SIGNING_KEY: not set', () => ({ X509_SIGNING_KEY: '' })],
    ['put the leaf first', ({ root, reader }) => ({ X509_CERTIFICATE_CHAIN: root.pem + reader.pem })],
    [
      'expired at',
      async ({ root }) => {
        const old = await root.issue({ notAfter: inDays(-1) });
        return { X509_CERTIFICATE_CHAIN: old.pem, X509_SIGNING_KEY: old.keyPem };
      },
    ],
  ])('the doctor says: %s', async (cause, change) => {
    expect(await verifier.wallet.run('--doctor', await change(verifier))).toEqual({
      code: 1,
      stdout: expect.stringContaining(cause),
    });
  });

  test("the start fails with another certificate's key", async () => {
    await expect(verifier.wallet.restart({ X509_SIGNING_KEY: verifier.root.keyPem })).rejects.toThrow(
      'the key does not match',
    );
  });
});

describe('with a DID too,', () => {
  let verifier, root;
  const certifiedBy = ({ pem, keyPem }) => ({ X509_CERTIFICATE_CHAIN: pem, X509_SIGNING_KEY: keyPem });
  const create = () => verifier.management.api.post(VERIFICATIONS).send(body);
  beforeAll(async () => {
    [root, verifier] = [await ForeignCertificate.root(), await stack.verifier()];
  });

  test('haip is refused until the wallet side has a certificate that is not self-signed', async () => {
    expectRefusal(await create(), 400, 'invalid_request', 'X509_CERTIFICATE_CHAIN');
    await verifier.wallet.restart(certifiedBy(root));
    expectRefusal(await create(), 400, 'invalid_request', 'self-signed');
  });

  test('a renewal keeps open verifications, if the earlier key is in the ring', async () => {
    const [earlier, later] = [await root.issue(), await root.issue()];
    await verifier.wallet.restart(certifiedBy(earlier));
    const { created } = await requestOf(verifier, {}, root);
    await verifier.wallet.restart({
      ...certifiedBy(later),
      SIGNING_KEY_RING: JSON.stringify({ earlier: earlier.keyPem }),
    });
    expect((await readRequest(created.verification_deeplink)).client_id).toBe(hashOf(earlier));
    // The management service remembers the certificate for a second, and a restart can take less.
    await sleep(1000);
    expect((await requestOf(verifier, {}, root)).client_id).toBe(hashOf(later));
    expect((await requestOf(verifier, { profile: 'oid4vp-1.0' })).client_id).toBe(
      `decentralized_identifier:${verifier.identity.did}`,
    );
  });
});

test("the verifier's DID may be a did:web", async () => {
  const [did, key] = [`did:web:localhost%3A${new URL(server.url).port}:shop`, generatePrivateKey('ES256')];
  server.routes.set(
    '/shop/did.json',
    JSON.stringify(buildDocument(did, { authentication: [{ name: 'k', key }], assertionMethod: [] })),
  );
  const verifier = await stack.verifier(
    { DID_VERIFICATION_METHOD: `${did}#k` },
    { did, keys: { authentication: key.export({ type: 'pkcs8', format: 'pem' }) } },
  );
  expect((await requestOf(verifier, { profile: 'oid4vp-1.0' })).client_id).toBe(
    `decentralized_identifier:${did}`,
  );
  await expect(
    requestOf(verifier, { configuration_override: { verification_method: `${did}#other` } }),
  ).rejects.toThrow('configuration_override');
  expect((await verifier.wallet.run('--doctor')).code).toBe(0);
});

describeWithHsm('in an HSM,', () => {
  test("the certificate's key signs the request", async () => {
    const verifier = await stack.certifiedVerifier(({ keyPem }) => ({
      ...createHsmToken({ reader: keyPem }),
      X509_SIGNING_KEY: '',
      HSM_X509_KEY_ID: 'reader',
    }));
    expect((await requestOf(verifier)).client_id).toBe(hashOf(verifier.reader));
    expect((await verifier.wallet.run('--doctor')).code).toBe(0);
  });
});
