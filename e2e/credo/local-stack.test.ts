import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { euPidQuery, verifierClient } from '@svc-trust/client';
import { WEBVH } from '@svc-trust/did';
import {
  createOffer,
  dcql,
  MDL_NAMESPACE,
  mdocQuery,
  NAMES,
  offerOf,
  PERSON,
  scratchDirectory,
  scratchFile,
  startCredoWallet,
  startVerification,
  testRun,
  useScripts,
  useStack,
} from '@svc-trust/testing';
import { demoSignIn } from '@svc-trust/wallet';
import supertest from 'supertest';
import { testFromOfferToRevocation } from './scenarios';

const script = useScripts();

describe('Credo, on a new stack as npm start makes it,', () => {
  const home = scratchDirectory('stack-');
  let launcher, stack, wallet;
  beforeAll(async () => {
    launcher = script('start', home, testRun().stores);
    stack = await launcher.ready();
    wallet = await startCredoWallet({ PLAIN_REGISTRY: stack.urls.registry });
  }, 600_000);
  afterAll(async () => {
    wallet?.stop();
    await launcher.signal('SIGTERM');
    await script('reset', home, testRun().stores).ended;
  });

  const { collect, present } = testFromOfferToRevocation(() => ({ stack, wallet }));

  test('refuses the unsigned request of which the creation warns', async () => {
    await collect();
    await expect(present({ dcql_query: dcql() })).rejects.toThrow(/^Credo: /);
  });

  test('collects with a did:jwk binding, and presents that credential', async () => {
    const { held } = await collect({}, { binding: 'did:jwk', count: 2 });
    expect(held.map(({ cnf }) => cnf)).toEqual(
      Array(2).fill({ kid: expect.stringMatching(/^did:jwk:[\w-]+#0$/) }),
    );
    expect((await present({ profile: 'oid4vp-1.0', dcql_query: dcql() })).result.state).toBe('SUCCESS');
  });

  describe.each([
    ['a pre-authorized code', {}],
    ['a sign-in', { holder_subject: 'partner' }],
  ])('with %s,', (_, grant) => {
    const REDIRECT = 'credo://signed-in';
    const QUERIES = {
      'demo-mdl': mdocQuery(),
      'demo-pid': euPidQuery({ attributes: ['given_name'], format: 'dc+sd-jwt' }),
    };

    test.each(Object.keys(QUERIES))(
      'collects %s under the certificate, and presents it until it is revoked',
      async (type) => {
        const { issuerCa, verifierCa } = stack.certificates;
        const verifier = verifierClient({ url: stack.urls.verifierManagement });
        const offer = await offerOf({ api: supertest(stack.urls.issuer) }, type, grant);
        const back =
          grant.holder_subject &&
          (await demoSignIn('partner', REDIRECT).open(await wallet.startSignIn(offer.deeplink, REDIRECT)));
        const code = back && new URL(back).searchParams.get('code');
        const held = await wallet.collect(offer.deeplink, {
          code,
          count: 2,
          trustedCertificates: [issuerCa],
        });
        expect(held).toMatchObject(Array(2).fill(type === 'demo-mdl' ? { [MDL_NAMESPACE]: NAMES } : NAMES));
        const present = async () => {
          const { id, verification_deeplink: deeplink } = await verifier.createVerification({
            profile: 'haip',
            trusted_certificates: [{ certificate: issuerCa }],
            dcql_query: QUERIES[type],
          });
          await wallet.present(deeplink, { trustedCertificates: [verifierCa] });
          return (await verifier.getVerification(id)).wallet_response.error_code;
        };
        expect(await present()).toBe(null);
        await offer.patch('REVOKED').expect(200);
        expect(await present()).toBe('credential_revoked');
      },
    );
  });

  describe('with a PID that it has issued under a root of its own,', () => {
    const PID = 'eu.europa.ec.eudi.pid.1';
    let root, verifier;
    beforeAll(async () => {
      root = await wallet.issuePid({ given_name: 'Sample', family_name: 'Holder' });
      verifier = verifierClient({ url: stack.urls.verifierManagement });
    });
    async function presentPid(format, body, verifierRoot = stack.certificates.verifierCa) {
      const { id, verification_deeplink: deeplink } = await verifier.createVerification({
        profile: 'haip',
        trusted_certificates: [{ certificate: root }],
        dcql_query: euPidQuery({ attributes: ['given_name'], format }),
        ...body,
      });
      await wallet.present(deeplink, { trustedCertificates: [verifierRoot] });
      return (await verifier.getVerification(id)).wallet_response;
    }

    test.each([
      ['haip', {}],
      ['x509_san_dns, unencrypted', { profile: 'oid4vp-1.0', client_id_prefix: 'x509_san_dns' }],
    ])('presents an mdoc and an x5c SD-JWT under %s', async (_, body) => {
      expect((await presentPid('mso_mdoc', body)).credential_subject_data).toEqual({
        pid_mdoc: [
          { docType: PID, iss: expect.stringContaining('CN=Credo Signer'), [PID]: { given_name: 'Sample' } },
        ],
      });
      const [claims] = (await presentPid('dc+sd-jwt', body)).credential_subject_data.pid_sd_jwt;
      expect([claims.vct, claims.given_name, claims.family_name]).toEqual([
        'urn:eudi:pid:1',
        'Sample',
        undefined,
      ]);
    });

    test('is refused under another root, and itself refuses a verifier under another root', async () => {
      const trusted_certificates = [{ certificate: stack.certificates.issuerCa }];
      for (const format of ['mso_mdoc', 'dc+sd-jwt'])
        expect(await presentPid(format, { trusted_certificates })).toMatchObject({
          error_code: 'issuer_not_accepted',
        });
      await expect(presentPid('mso_mdoc', {}, root)).rejects.toThrow(/^Credo: /);
    });
  });
});

describe("Credo, with an operator's own metadata,", () => {
  const stack = useStack();
  let identity, verifier, wallet;
  beforeAll(async () => {
    identity = await stack.onboard(WEBVH);
    verifier = await stack.verifier({}, await stack.onboard(WEBVH));
    wallet = await startCredoWallet({ PLAIN_REGISTRY: (await stack.registry()).url });
  }, 600_000);
  afterAll(() => wallet?.stop());

  async function stateAfterPresenting(query, body) {
    const { created, read } = await startVerification(verifier, {
      profile: 'oid4vp-1.0',
      accepted_issuer_dids: [identity.did],
      dcql_query: dcql(query),
      ...body,
    });
    await wallet.present(created.verification_deeplink);
    return (await read()).state;
  }

  test('collects each of several types with one token, and presents each', async () => {
    const issuer = await stack.issuer(
      { METADATA_CONFIG_FILE: 'docs/examples/issuer-metadata.jsonc' },
      identity,
    );
    const { deeplink } = await createOffer(issuer, {
      metadata_credential_supported_id: ['boat-licence', 'demo-id'],
      credential_subject_data: { holder: { name: 'Sample Holder' }, categories: ['A'] },
    });
    const vcts = [`${issuer.url}/oid4vci/vct/boat-licence`, 'demo-id-v1'];
    expect((await wallet.collect(deeplink, { count: 2 })).map(({ vct }) => vct)).toEqual(
      vcts.flatMap((vct) => [vct, vct]),
    );
    for (const vct of vcts)
      expect(
        await stateAfterPresenting({ meta: { vct_values: [vct] }, claims: [{ path: ['holder', 'name'] }] }),
      ).toBe('SUCCESS');
    await issuer.stop();
  });

  test('collects from a file in the form of the drafts, and presents a photo, encrypted', async () => {
    const type = {
      format: 'vc+sd-jwt',
      vct: 'demo-id-v1',
      vct_version: '2',
      cryptographic_binding_methods_supported: ['did:jwk'],
      proof_types_supported: { jwt: { proof_signing_alg_values_supported: ['ES256'] } },
      display: [{ name: 'Pass', locale: 'en' }],
      claims: { given_name: { mandatory: true, value_type: 'string' } },
      order: ['given_name'],
    };
    const file = scratchFile({ version: '1.0', credential_configurations_supported: { 'demo-id': type } });
    const issuer = await stack.issuer({ METADATA_CONFIG_FILE: `file:${file}` }, identity);
    const portrait = `data:image/jpeg;base64,${'A'.repeat(800_000)}`;
    const { deeplink } = await createOffer(issuer, { credential_subject_data: { ...PERSON, portrait } });
    expect(await wallet.collect(deeplink, { binding: 'did:jwk' })).toMatchObject([{ vct_version: '2' }]);
    const query = { format: 'vc+sd-jwt', claims: [{ path: ['portrait'] }] };
    expect(await stateAfterPresenting(query, { response_mode: 'direct_post.jwt' })).toBe('SUCCESS');
  });
});
