import { beforeAll, describe, expect, test } from '@jest/globals';
import { PkiFolder } from '@svc-trust/pki';
import { toPem } from '@svc-trust/crypto';
import {
  certifiedSdJwt,
  dcql,
  deviceResponse,
  eventually,
  expectVerdict,
  ForeignCertificate,
  ForeignIssuer,
  foreignMdoc,
  inDays,
  MDL,
  mdocQuery,
  nowSec,
  placeOn,
  presentUnderHaip,
  SAVED_FORMS,
  scratchDirectory,
  scratchFile,
  signJws,
  startVerification,
  useMockServer,
  useStack,
} from '@svc-trust/testing';
import { StatusList } from '@svc-trust/credentials';

const [stack, server] = [useStack(), useMockServer()];
const [root, otherRoot] = [await ForeignCertificate.root(), await ForeignCertificate.root()];
const signer = await root.issue();
let verifier;
beforeAll(async () => {
  const formats = {
    'dc+sd-jwt': { 'sd-jwt_alg_values': ['ES256', 'ES384', 'ES512', 'Ed25519', 'RS256', 'PS256'] },
  };
  verifier = await stack.certifiedVerifier({
    TRUST_REFRESH_INTERVAL_SEC: '1',
    OPENID_CLIENT_METADATA_FILE: scratchFile({ vp_formats_supported: formats }),
  });
});

const under = ({ pem }, more) => ({ trusted_certificates: [{ certificate: pem, ...more }] });
const present = (credential, body = under(root)) => presentUnderHaip(verifier, credential, body);

describe.each([
  ['an mdoc', foreignMdoc, MDL, mdocQuery],
  ['an SD-JWT', certifiedSdJwt, 'test-v1', dcql],
])('%s', (_, make, type, query) => {
  test('passes under its root, its intermediate or its signer, and not under a root of the same name', async () => {
    const intermediate = await root.issue({ name: 'Intermediate', ca: true });
    const leaf = await intermediate.issue();
    for (const anchor of [root, intermediate, leaf])
      expectVerdict(await present(make(leaf), under(anchor)), null);
    expectVerdict(
      await present(make(leaf), under(otherRoot)),
      'issuer_not_accepted',
      'leads to no trusted certificate',
    );
  });

  test('gains nothing by a trusted certificate in its own chain', async () => {
    const stranger = await otherRoot.issue();
    stranger.chain.push(otherRoot.der, signer.der, root.der);
    expectVerdict(await present(make(stranger)), 'issuer_not_accepted');
  });

  test('is trusted only for the credential_types', async () => {
    const trusted_certificates = [
      { certificate: root.pem, credential_types: ['other'] },
      { certificate: otherRoot.pem, credential_types: [type] },
    ];
    expectVerdict(await present(make(await otherRoot.issue()), { trusted_certificates }), null);
    expectVerdict(
      await present(make(signer), { trusted_certificates }),
      'issuer_not_accepted',
      `not for "${type}"`,
    );
  });

  test("answers a query for its root's aki, and for no other", async () => {
    const asking = ({ keyId }) => ({
      ...under(root),
      dcql_query: query({ trusted_authorities: [{ type: 'aki', values: [keyId] }] }),
    });
    expectVerdict(await present(make(signer), asking(root)), null);
    expectVerdict(
      await present(make(signer), asking(otherRoot)),
      'invalid_presentation_submission',
      'trusted_authorities',
    );
  });
});

const below = async (middle, leaf) => (await root.issue({ name: 'Middle', ...middle })).issue(leaf);
const withPss = (hash) => ({ ca: true, alg: 'RS256', keyType: { name: 'RSA-PSS', hash, saltLength: 20 } });

/** An authority that may certify only this DNS name, which has nine characters. */
function permitting(dnsName) {
  const permitted = Buffer.concat([Buffer.from('300fa00d300b8209', 'hex'), Buffer.from(dnsName)]);
  return { ca: true, more: (x509) => [new x509.Extension('2.5.29.30', true, permitted)] };
}

test('a path may have a name constraint that it meets, and RSA-PSS', async () => {
  for (const leaf of [
    await below(permitting('a.example'), { dnsName: 'a.example' }),
    await below(withPss('SHA-256')),
  ])
    expectVerdict(await present(certifiedSdJwt(leaf)), null);
});

test.each([
  ['expired at', () => root.issue({ notAfter: inDays(-0.5) })],
  ['is not valid before', () => root.issue({ notBefore: inDays(1) })],
  ['Middle" expired at', () => below({ ca: true, notAfter: inDays(-0.5) })],
  ['is not valid', () => below({ usages: ['keyCertSign'] })],
  ['leads to no trusted certificate', () => below({ ca: true, usages: ['digitalSignature'] })],
  [
    'allows 0 authorities below it',
    async () => (await below({ ca: true, pathLength: 0 }, { name: 'Lower', ca: true })).issue(),
  ],
  ['without digitalSignature', () => root.issue({ usages: ['keyAgreement'] })],
  ['is for reader authentication', () => root.issue({ eku: '1.0.18013.5.1.6' })],
  ['weak or unknown', () => root.issue({ hash: 'SHA-1' })],
  ['has a key that is not', () => below({ ca: true, alg: 'RS256', keyType: { modulusLength: 1024 } })],
  [
    'unknown critical extension 1.2.3.4',
    () => root.issue({ more: (x509) => [new x509.Extension('1.2.3.4', true, Buffer.of(5, 0))] }),
  ],
  ['name constraint', () => below(permitting('a.example'), { dnsName: 'b.example' })],
  [
    'name constraint',
    async () =>
      (await below(permitting('a.example'), { name: 'Lower', ...permitting('b.example') })).issue({
        dnsName: 'b.example',
      }),
  ],
  [
    'name constraint',
    async () =>
      (await below(permitting('a.example'), { name: 'Lower', ...permitting('b.example') })).issue({
        dnsName: 'a.example',
      }),
  ],
  ['1.3.14.3.2.26, which is weak', () => below(withPss('SHA-1'))],
])('a faulty path is not accepted: %s', async (cause, issue) => {
  expectVerdict(await present(certifiedSdJwt(await issue())), 'issuer_not_accepted', cause);
});

test('under haip, a bound credential needs its proof even where the query waives that', async () => {
  const withoutProof = async (query, token) => {
    const dcql_query = query({ require_cryptographic_holder_binding: false });
    const { answerWith } = await startVerification(verifier, { profile: 'haip', dcql_query, ...under(root) });
    return answerWith({ id: [token] });
  };
  const joined = ({ jwt, disclosures }) => [jwt, ...disclosures, ''].join('~');
  const { issuerSigned } = foreignMdoc(signer);
  expectVerdict(await withoutProof(dcql, joined(certifiedSdJwt(signer))), 'holder_binding_mismatch');
  expectVerdict(
    await withoutProof(mdocQuery, deviceResponse({ docType: MDL, issuerSigned })),
    'holder_binding_mismatch',
  );
  expectVerdict(
    await withoutProof(dcql, joined(certifiedSdJwt(signer, { payload: { cnf: undefined } }))),
    null,
  );
});

test('a trusted certificate is read as people save it', async () => {
  const forms = [
    SAVED_FORMS['with Windows line ends'],
    SAVED_FORMS['with a BOM'],
    SAVED_FORMS['with stray spaces'],
    (pem) => pem.replaceAll('\n', '\\n'),
    (pem) => `subject=C=DE\n${pem}`,
    () => root.der.toString('base64'),
  ];
  for (const form of forms)
    expectVerdict(await present(foreignMdoc(signer), under({ pem: form(root.pem).toString() })), null);
});

test('the ISO profile is enforced only where it is asked for, and our own test certificates meet it', async () => {
  const crlBaseUrl = `${server.url}/pki`;
  const pki = await PkiFolder.create(scratchDirectory(), {
    organisation: 'Test',
    country: 'DE',
    dnsNames: [],
    crlBaseUrl,
  });
  const { certificate, key } = pki.certified('document-signer');
  const licenceOf = (issuing_country) =>
    foreignMdoc(
      { key, chain: [certificate.der] },
      {
        elements: { given_name: 'A', issuing_country },
        validity: { signed: new Date(), validFrom: new Date() },
      },
    );
  const pem = toPem([pki.certified('issuer-ca').certificate]);
  const strict = { iso_profile: true, check_revocation: false };
  expectVerdict(await present(licenceOf('DE'), under({ pem }, strict)), null);
  expectVerdict(
    await present(licenceOf('FR'), under({ pem }, strict)),
    'issuer_not_accepted',
    'issuing_country',
  );
  expectVerdict(await present(licenceOf('FR'), under({ pem }, { check_revocation: false })), null);
  expectVerdict(
    await present(foreignMdoc(signer), under(root, strict)),
    'issuer_not_accepted',
    'extended key usage',
  );
});

describe('a CRL', () => {
  async function withCrl() {
    const crl = placeOn(server);
    const own = await root.issue({ crlUrl: crl.url });
    return { crl, own, check: (body) => present(foreignMdoc(own), body) };
  }

  test('is refreshed in the background, outlasts an outage, and is not rolled back', async () => {
    const { crl, own, check } = await withCrl();
    const servedTwice = async (body) => {
      const before = crl.requests().length;
      crl.serve(body);
      await eventually(() => expect(crl.requests().length).toBeGreaterThan(before + 1));
    };
    const earlier = await root.crl([signer], { thisUpdate: inDays(-2) });
    crl.serve(earlier);
    expectVerdict(await check(), null);
    await servedTwice(undefined);
    expectVerdict(await check(), null);
    await servedTwice(await root.crl([own]));
    expectVerdict(await check(), 'issuer_not_accepted', 'is revoked');
    await servedTwice(earlier);
    expectVerdict(await check(), 'issuer_not_accepted', 'is revoked');
    expectVerdict(await check(under(root, { check_revocation: false })), null);
    const trusted_certificates = [own, root].map(({ pem }) => ({ certificate: pem }));
    expectVerdict(await check({ trusted_certificates }), 'issuer_not_accepted', 'is revoked');
  });

  test('may be PEM, and revokes an intermediate before the address below it is called', async () => {
    const [upper, lower] = [placeOn(server), placeOn(server)];
    const middle = await root.issue({ name: 'Middle', ca: true, crlUrl: upper.url });
    upper.serve(
      `-----BEGIN X509 CRL-----\r\n${(await root.crl([middle])).toString('base64')}\r\n-----END X509 CRL-----\r\n`,
    );
    expectVerdict(
      await present(foreignMdoc(await middle.issue({ crlUrl: lower.url }))),
      'issuer_not_accepted',
      'Middle" is revoked',
    );
    expect(lower.requests()).toEqual([]);
  });

  test.each([
    ['404', () => undefined],
    ['not a CRL', () => '<html>'],
    ['is not signed by', () => otherRoot.crl()],
    ['past its next update', () => root.crl([], { nextUpdate: inDays(-0.5) })],
    ['in the future', () => root.crl([], { thisUpdate: inDays(0.5) })],
    [
      'critical extension 2.5.29.27',
      () => root.crl([], { more: (x509) => [new x509.Extension('2.5.29.27', true, Buffer.of(2, 1, 1))] }),
    ],
    [
      'for other certificates',
      () =>
        root.crl([], {
          more: (x509) => [new x509.Extension('2.5.29.28', true, Buffer.from('30038201ff', 'hex'))],
        }),
    ],
    ['limit of 262144 bytes', () => Buffer.alloc(256 * 1024 + 1)],
  ])('that cannot be used fails closed: %s', async (cause, make) => {
    const { crl, check } = await withCrl();
    crl.serve(await make());
    expectVerdict(await check(), 'public_key_of_issuer_unresolvable', cause);
  });

  test('that a stranger names is not fetched', async () => {
    const { crl, check } = await withCrl();
    expectVerdict(await check(under(otherRoot)), 'issuer_not_accepted');
    expect(crl.requests()).toEqual([]);
  });
});

describe('an SD-JWT', () => {
  test.each(
    [['ES384'], ['ES512'], ['EdDSA'], ['RS256'], ['PS256', 'RS256']].map(([alg, key = alg]) => [alg, key]),
  )('may be signed with %s', async (alg, key) => {
    const own = Object.assign(await root.issue({ alg: key }), { alg });
    expectVerdict(await present(certifiedSdJwt(own)), null);
  });

  test('needs no iss beside its x5c', async () => {
    const { result } = await present(certifiedSdJwt(signer, { payload: { iss: undefined } }));
    expect(result.wallet_response.credential_subject_data.id).toMatchObject([
      { iss: 'C=DE, CN=Signer', given_name: 'Sample' },
    ]);
  });

  test("gains nothing by a trusted DID in its iss, and loses nothing by an x5c beside that DID's own key", async () => {
    const issuer = await ForeignIssuer.on(server);
    const byDid = { accepted_issuer_dids: [issuer.did] };
    expectVerdict(
      await present(certifiedSdJwt(signer, { payload: { iss: issuer.did } }), byDid),
      'credential_invalid',
    );
    const withBoth = await issuer.issue({ header: { x5c: signer.x5c } });
    for (const body of [byDid, { ...byDid, ...under(root) }])
      expectVerdict(await present(withBoth, body), null);
    expectVerdict(await present(withBoth), 'credential_invalid', 'signature');
  });

  test("counts as its listed DID's, if that DID's key is certified too", async () => {
    const jwk = { ...signer.key.export({ format: 'jwk' }), d: undefined };
    const did = `did:jwk:${Buffer.from(JSON.stringify(jwk)).toString('base64url')}`;
    const credential = certifiedSdJwt(signer, { header: { kid: `${did}#0` }, payload: { iss: did } });
    const dcql_query = dcql({ trusted_authorities: [{ type: 'did', values: [did] }] });
    expectVerdict(
      await present(credential, { ...under(root), accepted_issuer_dids: [did], dcql_query }),
      null,
    );
  });

  test('needs a status list that is signed under the same trusted certificate', async () => {
    const list = placeOn(server);
    const both = { trusted_certificates: [root, otherRoot].map(({ pem }) => ({ certificate: pem })) };
    const check = async (by, status) => {
      const statuses = StatusList.empty(1, 8);
      statuses.set(0, status);
      list.serve(
        signJws(
          { typ: 'statuslist+jwt', x5c: by.x5c },
          { sub: list.url, iat: nowSec(), status_list: await statuses.encode() },
          by,
        ),
      );
      return present(
        certifiedSdJwt(signer, { payload: { status: { status_list: { uri: list.url, idx: 0 } } } }),
        both,
      );
    };
    expectVerdict(await check(await root.issue({ name: 'Status' }), 0), null);
    expectVerdict(await check(signer, 1), 'credential_revoked');
    expectVerdict(
      await check(await otherRoot.issue(), 0),
      'unresolvable_status_list',
      'is not under the certificate',
    );
  });
});

describe('an https issuer', () => {
  const keyOf = ({ key }, kid) => ({ ...key.export({ format: 'jwk' }), d: undefined, kid });
  function publish(name, metadata) {
    const url = `${server.url}/${name}`;
    server.routes.set(`/.well-known/jwt-vc-issuer/${name}`, JSON.stringify({ issuer: url, ...metadata }));
    return (header, by = signer, trusted = url) =>
      present(certifiedSdJwt(by, { header: { x5c: undefined, ...header }, payload: { iss: url } }), {
        accepted_issuer_urls: [trusted],
      });
  }

  test('has its keys in its metadata or behind it, and no other key counts', async () => {
    const jwks = { keys: [{ kty: 'oct' }, keyOf(signer, 'one')] };
    server.routes.set('/keys', JSON.stringify(jwks));
    for (const check of [
      publish('inline', { jwks }),
      publish('linked', { jwks_uri: `${server.url}/keys` }),
    ]) {
      expectVerdict(await check({ kid: 'one' }), null);
      expectVerdict(await check({}), null);
      expectVerdict(await check({ kid: 'two' }), 'credential_invalid', 'no key with the kid "two"');
      expectVerdict(await check({ x5c: otherRoot.x5c }, otherRoot), 'credential_invalid', 'matches no key');
    }
  });

  test('must be named in its metadata, and is not asked unless it is trusted', async () => {
    expectVerdict(
      await publish('copy', { issuer: 'https://other.example', jwks: { keys: [keyOf(signer)] } })({}),
      'public_key_of_issuer_unresolvable',
      'other.example',
    );
    expectVerdict(
      await publish('lure', {})({}, signer, `${server.url}/inline`),
      'issuer_not_accepted',
      'accepted_issuer_urls',
    );
    expect(server.requestsTo('/.well-known/jwt-vc-issuer/lure')).toEqual([]);
  });
});
