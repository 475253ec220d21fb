import { createPublicKey } from 'node:crypto';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { drivingLicenceQuery, over18Query } from '@svc-trust/client';
import { generatePrivateKey, readCertificate } from '@svc-trust/crypto';
import {
  auth0Mdl,
  cbor,
  cborTimeOf,
  coseKeyOf,
  coseSign1,
  deviceResponse,
  documentOf,
  embedded,
  expectVerdict,
  ForeignCertificate,
  foreignMdoc,
  identifierListCwt,
  inDays,
  MDL,
  MDL_NAMESPACE,
  mdocQuery,
  nowSec,
  placeOn,
  presentUnderHaip,
  scratchFile,
  startVerification,
  statusListCwt,
  tagged,
  transcriptFor,
  useMockServer,
  useStack,
} from '@svc-trust/testing';
import { inspectMdoc } from '@svc-trust/wallet';

const { DeviceResponse, Document, MDoc } = auth0Mdl();

const [stack, server] = [useStack(), useMockServer()];
const [root, otherRoot] = [await ForeignCertificate.root(), await ForeignCertificate.root({ name: 'Other' })];
const signer = await root.issue();
const trust = { trusted_certificates: [{ certificate: root.pem }] };
let verifier;
beforeAll(async () => (verifier = await stack.certifiedVerifier()));

const start = (body, on = verifier) =>
  startVerification(on, { profile: 'haip', dcql_query: mdocQuery(), ...trust, ...body });
const present = (options, body) =>
  presentUnderHaip(verifier, foreignMdoc(signer, options), { ...trust, ...body });
const claimsIn = ({ result }) => result.wallet_response.credential_subject_data;

describe('an mdoc that @auth0/mdl issues and presents', () => {
  async function presentAll({ request, answerWith }, authenticate) {
    const device = generatePrivateKey('ES256');
    const elements = {
      family_name: 'Holder',
      given_name: 'Sample',
      expiry_date: '2040-01-31',
      driving_privileges: [{ vehicle_category_code: 'B' }],
    };
    const issued = await new Document(MDL)
      .addIssuerNameSpace(MDL_NAMESPACE, elements)
      .useDigestAlgorithm('SHA-384')
      .addValidityInfo({ signed: new Date() })
      .addDeviceKeyInfo({ deviceKey: createPublicKey(device).export({ format: 'jwk' }) })
      .sign({
        issuerPrivateKey: signer.key.export({ format: 'jwk' }),
        issuerCertificate: signer.pem,
        alg: 'ES256',
      });
    const fields = Object.keys(elements).map((name) => ({ path: [`$['${MDL_NAMESPACE}']['${name}']`] }));
    const response = DeviceResponse.from(new MDoc([issued]).encode())
      .usingPresentationDefinition({ input_descriptors: [{ id: MDL, constraints: { fields } }] })
      .usingSessionTranscriptBytes(cbor(embedded(transcriptFor(request))));
    const token = (await authenticate(response, device.export({ format: 'jwk' }), request).sign()).encode();
    return { ...(await answerWith({ licence: [token.toString('base64url')] })), elements };
  }
  const bySignature = (response, key) => response.authenticateWithSignature(key, 'ES256');
  const byMac = (response, key, request) =>
    response.authenticateWithMAC(key, cbor(coseKeyOf(request.client_metadata.jwks.keys[0])), 'HS256');
  const licence = { dcql_query: drivingLicenceQuery() };

  test.each([
    ['a signature', bySignature],
    ['a MAC', byMac],
  ])('passes with %s', async (_, authenticate) => {
    const outcome = await presentAll(await start(licence), authenticate);
    expectVerdict(outcome, null);
    expect(claimsIn(outcome)).toEqual({
      licence: [{ docType: MDL, iss: 'C=DE, CN=Signer', [MDL_NAMESPACE]: outcome.elements }],
    });
  });

  test("fails with a MAC for another request's key, or if the metadata lists only signatures", async () => {
    const { request: other } = await start();
    expectVerdict(
      await presentAll(await start(licence), (response, key) => byMac(response, key, other)),
      'holder_binding_mismatch',
      'deviceMac does not hold',
    );
    const strict = await stack.certifiedVerifier({
      OPENID_CLIENT_METADATA_FILE: scratchFile({
        vp_formats_supported: { mso_mdoc: { issuerauth_alg_values: [-7], deviceauth_alg_values: [-7, -9] } },
      }),
    });
    expectVerdict(
      await presentAll(await start(licence, strict), byMac),
      'holder_binding_mismatch',
      'deviceMac',
    );
    expectVerdict(
      await presentUnderHaip(strict, foreignMdoc(await root.issue({ alg: 'ES384' })), trust),
      'malformed_credential',
      'alg -35',
    );
  });

  test('can be verified later from its evidence', async () => {
    const verification = await start(licence);
    await presentAll(verification, bySignature);
    const { evidence } = await verification.read('?include=evidence');
    const options = {
      trustedCertificates: [readCertificate(root.der, 'it')],
      at: new Date(),
      sessionTranscript: Buffer.from(evidence.session_transcript, 'hex'),
    };
    expect(await inspectMdoc(evidence.vp_token.licence[0], options)).toMatchObject([{ problems: [] }]);
  });
});

test('dates are text, and byte strings base64url', async () => {
  const elements = {
    given_name: 'Sample',
    portrait: Buffer.of(255, 254),
    birth_date: tagged(1004, '1990-04-12'),
    taken: cborTimeOf(new Date(0)),
  };
  expect(claimsIn(await present({ elements })).id[0][MDL_NAMESPACE]).toEqual({
    given_name: 'Sample',
    portrait: '__4',
    birth_date: '1990-04-12',
    taken: '1970-01-01T00:00:00Z',
  });
});

test.each(['ES384', 'ES512', 'EdDSA'])('an issuer may sign with %s', async (alg) => {
  expectVerdict(
    await presentUnderHaip(verifier, foreignMdoc(await root.issue({ alg }), { digest: 'SHA-512' }), trust),
    null,
  );
});

test.each([
  ['malformed_credential', 'digestAlgorithm "SHA-1"', { digest: 'SHA-1' }],
  ['malformed_credential', 'version "2.0"', { mso: { version: '2.0' } }],
  ['malformed_credential', 'validityInfo is missing', { mso: { validityInfo: undefined } }],
  ['malformed_credential', 'must not be named "iss"', { namespace: 'iss' }],
  ['malformed_credential', 'limit of 1000 elements', { elements: { ...Array(1001).fill(0) } }],
  ['credential_invalid', 'does not match a digest', { mso: { valueDigests: {} } }],
  ['credential_invalid', "signer's certificate was not valid", { validity: { signed: inDays(-11) } }],
  ['credential_invalid', 'validFrom is before', { validity: { validFrom: inDays(-2) } }],
  ['jwt_expired', 'validUntil', { validity: { validUntil: inDays(-0.5) } }],
  ['jwt_premature', 'validFrom', { validity: { validFrom: inDays(0.5) } }],
  ['invalid_presentation_submission', 'org.example.other', { docType: 'org.example.other' }],
  [
    'invalid_presentation_submission',
    'its issuer signed "org.example.other"',
    { mso: { docType: 'org.example.other' } },
  ],
  ['invalid_presentation_submission', 'given_name', { elements: { family_name: 'Holder' } }],
  ['unresolvable_status_list', 'no status_list or identifier_list', { mso: { status: { other: {} } } }],
])('as it was issued, %s: %s', async (code, cause, options) => {
  expectVerdict(await present(options), code, cause);
});

describe('as it is presented,', () => {
  const issued = foreignMdoc(signer);
  const withItems = (change) => ({
    ...issued,
    issuerSigned: {
      ...issued.issuerSigned,
      nameSpaces: { [MDL_NAMESPACE]: change(issued.issuerSigned.nameSpaces[MDL_NAMESPACE]) },
    },
  });
  const sent = (transcript, mdoc = issued, options = {}) =>
    deviceResponse(documentOf(mdoc, transcript, options));
  const ownName = { ownElements: { [MDL_NAMESPACE]: { given_name: 'Forged' } } };
  const { issuerSigned: changed } = foreignMdoc(signer, { elements: { given_name: 'Forged' } });

  test.each([
    ['malformed_credential', 'cut short', (transcript) => sent(transcript).slice(0, 12)],
    [
      'malformed_credential',
      'after its end',
      (transcript) =>
        Buffer.concat([Buffer.from(sent(transcript), 'base64url'), Buffer.of(0)]).toString('base64url'),
    ],
    ['malformed_credential', 'status 10', () => deviceResponse([], { status: 10 })],
    ['malformed_credential', 'IssuerSigned', () => cbor(issued.issuerSigned).toString('base64url')],
    [
      'malformed_credential',
      'twice',
      (transcript) =>
        sent(
          transcript,
          withItems((items) => [...items, items[0]]),
        ),
    ],
    [
      'malformed_credential',
      'no x5chain',
      (transcript) => sent(transcript, foreignMdoc({ key: signer.key })),
    ],
    [
      'malformed_credential',
      'limit of 5 certificates',
      (transcript) => sent(transcript, foreignMdoc({ key: signer.key, chain: Array(6).fill(signer.der) })),
    ],
    [
      'malformed_credential',
      'either a deviceSignature or a deviceMac',
      (transcript) => sent(transcript, issued, { prove: () => ({}) }),
    ],
    ['invalid_presentation_submission', '0 documents', () => deviceResponse([])],
    [
      'invalid_presentation_submission',
      '2 documents',
      (transcript) => deviceResponse(Array(2).fill(documentOf(issued, transcript))),
    ],
    [
      'credential_invalid',
      'signature does not match',
      (transcript) => sent(transcript, foreignMdoc({ ...signer, key: otherRoot.key })),
    ],
    [
      'credential_invalid',
      'given_name',
      (transcript) =>
        sent(
          transcript,
          withItems(() => changed.nameSpaces[MDL_NAMESPACE]),
        ),
    ],
    [
      'holder_binding_mismatch',
      'another key',
      (transcript) => sent(transcript, { ...issued, device: otherRoot.key }),
    ],
    [
      'holder_binding_mismatch',
      'another request',
      (_, request) => sent(transcriptFor({ ...request, nonce: 'other' })),
    ],
    [
      'holder_binding_mismatch',
      'another request',
      (_, request) => sent(transcriptFor({ ...request, client_metadata: {} })),
    ],
    [
      'holder_binding_mismatch',
      'does not hold',
      (transcript) =>
        sent(transcript, issued, {
          prove: () => ({ deviceSignature: coseSign1(Buffer.from('attached'), { key: issued.device }) }),
        }),
    ],
    [
      'holder_binding_mismatch',
      'no deviceSigned',
      () => deviceResponse({ docType: MDL, issuerSigned: issued.issuerSigned }),
    ],
    ['holder_binding_mismatch', 'keyAuthorizations', (transcript) => sent(transcript, issued, ownName)],
    [
      'invalid_presentation_submission',
      'given_name',
      (transcript) =>
        sent(
          transcript,
          foreignMdoc(signer, {
            elements: { a: 1 },
            keyInfo: { keyAuthorizations: { nameSpaces: [MDL_NAMESPACE] } },
          }),
          ownName,
        ),
    ],
  ])('%s: %s', async (code, cause, make) => {
    const { request, answerWith } = await start();
    expectVerdict(await answerWith({ id: [make(transcriptFor(request), request)] }), code, cause);
  });
});

test.each([
  [{ age_over_18: true }, null],
  [{ age_over_21: true }, null],
  [{ age_over_18: false }, 'invalid_presentation_submission'],
  [{ age_over_16: true }, 'invalid_presentation_submission'],
  [{ age_over_21: false }, 'invalid_presentation_submission'],
])('over 18, answered by %j, gives %s', async (elements, code) => {
  const { request, answerWith } = await start({ dcql_query: over18Query({ from: 'driving-licence' }) });
  const outcome = await answerWith({
    age: [deviceResponse(documentOf(foreignMdoc(signer, { elements }), transcriptFor(request)))],
  });
  expectVerdict(outcome, code, 'age_over_18');
  if (!code) expect(claimsIn(outcome).age[0][MDL_NAMESPACE].age_over_18).toBe(true);
});

describe('its status', () => {
  const id = Buffer.from('1234');
  function listed() {
    const [bits, ids] = [placeOn(server), placeOn(server)];
    const status = { status_list: { uri: bits.url, idx: 2 }, identifier_list: { uri: ids.url, id } };
    bits.serve(statusListCwt(bits.url, signer, 0b1011));
    ids.serve(identifierListCwt(ids.url, signer, [Buffer.from('123')]));
    return { bits, ids, check: (body) => present({ mso: { status } }, body) };
  }

  test('is read from both lists at each verification, and either revokes', async () => {
    const { bits, ids, check } = listed();
    expectVerdict(await check(), null);
    expect([bits, ids].map((list) => list.requests()[0].headers.accept)).toEqual([
      'application/statuslist+cwt',
      'application/identifierlist+cwt',
    ]);
    bits.serve(statusListCwt(bits.url, signer, 0b100));
    expectVerdict(await check(), 'credential_revoked', 'index 2');
    bits.serve(statusListCwt(bits.url, await root.issue({ name: 'Status' }), 0));
    expectVerdict(await check(), null);
    ids.serve(identifierListCwt(ids.url, signer, [id]));
    expectVerdict(await check(), 'credential_revoked', 'identifier list');
  });

  test.each([
    [
      'not under the certificate by which the credential is trusted',
      async (url) => statusListCwt(url, await otherRoot.issue(), 0),
    ],
    ['signature does not match', (url) => statusListCwt(url, { ...signer, key: otherRoot.key }, 0)],
    ['not its own URL', (url) => statusListCwt(`${url}-other`, signer, 0)],
    ['expired', (url) => statusListCwt(url, signer, 0, [[4, nowSec() - 600]])],
    ['its type is', (url) => identifierListCwt(url, signer, [])],
    ['404', () => undefined],
  ])('is unknown if the list is faulty: %s', async (cause, make) => {
    const { bits, check } = listed();
    bits.serve(await make(bits.url));
    expectVerdict(
      await check({ trusted_certificates: [root, otherRoot].map(({ pem }) => ({ certificate: pem })) }),
      'unresolvable_status_list',
      cause,
    );
  });

  test('is not fetched for an issuer who is not trusted', async () => {
    const { bits, ids, check } = listed();
    expectVerdict(
      await check({ trusted_certificates: [{ certificate: otherRoot.pem }] }),
      'issuer_not_accepted',
    );
    expect([...bits.requests(), ...ids.requests()]).toEqual([]);
  });
});
