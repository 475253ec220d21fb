import { verify } from 'node:crypto';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { euPidQuery, over18Query } from '@svc-trust/client';
import { parseJwt } from '@svc-trust/crypto';
import {
  bind,
  cbor,
  certifiedSdJwt,
  dcql,
  deviceResponse,
  documentOf,
  embedded,
  encryptFor,
  expectRefusal,
  expectVerdict,
  ForeignCertificate,
  foreignMdoc,
  isoAnswer,
  MDL,
  MDL_NAMESPACE,
  mdocQuery,
  startVerification,
  tagged,
  transcriptFor,
  transcriptOf,
  useStack,
} from '@svc-trust/testing';
import { decode } from 'cborg';
import supertest from 'supertest';

const stack = useStack();
const root = await ForeignCertificate.root();
const signer = await root.issue();
const [ORIGIN, ELSEWHERE] = ['https://shop.example', 'https://other.example'];
const PENDING = 'AUTHORIZATION_REQUEST_MISSING_ERROR_PARAM';
let verifier;
beforeAll(async () => (verifier = await stack.certifiedVerifier()));

async function start(body) {
  const started = await startVerification(verifier, {
    profile: 'haip',
    origin: ORIGIN,
    dcql_query: mdocQuery(),
    trusted_certificates: [{ certificate: root.pem }],
    ...body,
  });
  const browser = supertest(started.created.digital_credentials_url);
  const { requests } = (await browser.get('').expect(200)).body;
  const [{ protocol, data }, iso] = requests;
  const asked = data.request ? parseJwt(data.request, 'it').payload : data;
  const post = async (sent) => ({ answer: await browser.post('').send(sent), result: await started.read() });
  const inBrowser = async (fields) =>
    post({
      protocol,
      data: asked.response_mode === 'dc_api' ? fields : { response: await encryptFor(asked, fields) },
    });
  return {
    ...started,
    browser,
    protocols: requests.map((request) => request.protocol),
    asked,
    iso: iso?.data,
    post,
    inBrowser,
  };
}

const mdocFor = (request, origin) =>
  deviceResponse(documentOf(foreignMdoc(signer), transcriptFor(request, origin)));
const sdJwtFor = (request, origin) =>
  bind(certifiedSdJwt(signer), { ...request, ...(origin && { client_id: `origin:${origin}` }) });

test('a signed request names its origin, an unsigned one no client, and neither has a state or a URI', async () => {
  const [signed, unsigned] = [await start(), await start({ profile: 'eu-age', dcql_query: over18Query() })];
  expect([signed, unsigned]).toMatchObject([
    {
      protocols: ['openid4vp-v1-signed', 'org-iso-mdoc'],
      asked: { response_mode: 'dc_api.jwt', client_id: signed.request.client_id, expected_origins: [ORIGIN] },
    },
    { protocols: ['openid4vp-v1-unsigned', 'org-iso-mdoc'], asked: { response_mode: 'dc_api' } },
  ]);
  expect([
    signed.asked.state,
    signed.asked.response_uri,
    unsigned.asked.client_id,
    unsigned.asked.state,
  ]).toEqual(Array(4).fill(undefined));
  expect((await start({ dcql_query: euPidQuery() })).protocols).toEqual(['openid4vp-v1-signed']);
});

describe.each([
  ['an mdoc, encrypted', {}, mdocFor],
  ['an mdoc, unsigned', { profile: 'eu-age' }, mdocFor],
  ['an SD-JWT, encrypted', { dcql_query: dcql() }, sdJwtFor],
  [
    'an SD-JWT, plain',
    { profile: 'oid4vp-1.0', client_id_prefix: 'x509_hash', dcql_query: dcql() },
    sdJwtFor,
  ],
])('%s,', (_, body, make) => {
  test('passes for its origin, and the first answer on any channel decides', async () => {
    const { asked, request, inBrowser, answerWith, browser } = await start(body);
    expectVerdict(await inBrowser({ vp_token: { id: [await make(asked, ORIGIN)] } }), null);
    expectRefusal(
      (await answerWith({ id: [await make(request)] })).answer,
      400,
      'verification_process_closed',
    );
    await browser.get('').expect(404);
  });

  test('fails for another origin, and on the other channel', async () => {
    const [one, two, three] = [await start(body), await start(body), await start(body)];
    expectVerdict(
      await one.inBrowser({ vp_token: { id: [await make(one.asked, ELSEWHERE)] } }),
      'holder_binding_mismatch',
    );
    expectVerdict(
      await two.inBrowser({ vp_token: { id: [await make(two.request)] } }),
      'holder_binding_mismatch',
    );
    expectVerdict(
      await three.answerWith({ id: [await make(three.asked, ORIGIN)] }),
      'holder_binding_mismatch',
    );
  });
});

test("a wallet's error ends the verification, and what cannot be read leaves it pending", async () => {
  const { post, asked } = await start();
  const protocol = 'openid4vp-v1-signed';
  for (const [cause, sent] of [
    ['was not offered', { protocol: 'openid4vp-v1-unsigned', data: {} }],
    ['data', { protocol }],
    ['response', { protocol, data: { vp_token: { id: [mdocFor(asked, ORIGIN)] } } }],
    ['data.response', { protocol: 'org-iso-mdoc', data: { response: 'AA' } }],
  ])
    expectRefusal((await post(sent)).answer, 400, PENDING, cause);
  expect(await post({ protocol, data: { error: 'access_denied' } })).toMatchObject({
    answer: { status: 200 },
    result: { state: 'FAILED', wallet_response: { error_code: 'access_denied' } },
  });
});

test('without an origin, a browser cannot take part', async () => {
  const { id, created } = await startVerification(verifier, {
    profile: 'haip',
    dcql_query: dcql(),
    trusted_certificates: [{ certificate: root.pem }],
  });
  const path = `/oid4vp/api/request-object/${id}/digital-credentials`;
  expect(created).not.toHaveProperty('digital_credentials_url');
  await verifier.wallet.api.get(path).expect(404);
  expectRefusal(await verifier.wallet.api.post(path).send({}), 400, PENDING, 'without an origin');
});

describe('org-iso-mdoc', () => {
  const read = (bytes) => decode(bytes, { useMaps: true, tags: { 24: (content) => tagged(24, content()) } });
  const answerOf = async (...args) => ({ protocol: 'org-iso-mdoc', data: await isoAnswer(...args) });

  test('lists the elements, and is signed in both ways if the profile has a certificate', async () => {
    const { iso } = await start({
      dcql_query: mdocQuery({ claims: [{ path: [MDL_NAMESPACE, 'portrait'], intent_to_retain: true }] }),
    });
    const request = read(Buffer.from(iso.deviceRequest, 'base64url'));
    const [document] = request.get('docRequests');
    const items = document.get('itemsRequest');
    expect(decode(items.value)).toEqual({
      docType: MDL,
      nameSpaces: { [MDL_NAMESPACE]: { portrait: true } },
    });
    const transcript = transcriptOf('dcapi', iso.encryptionInfo, ORIGIN);
    const holds = ([header, , , signature], covered) =>
      verify(
        'sha256',
        cbor(['Signature1', header, Buffer.alloc(0), cbor(embedded(covered))]),
        { key: verifier.reader.key, dsaEncoding: 'ieee-p1363' },
        signature,
      );
    expect(holds(document.get('readerAuth'), ['ReaderAuthentication', transcript, items])).toBe(true);
    expect(
      holds(request.get('readerAuthAll')[0], ['ReaderAuthenticationAll', transcript, [items], null]),
    ).toBe(true);
    const plain = read(Buffer.from((await start({ profile: 'eu-age' })).iso.deviceRequest, 'base64url'));
    expect([plain.get('version'), [...plain.get('docRequests')[0].keys()]]).toEqual([
      '1.0',
      ['itemsRequest'],
    ]);
  });

  test.each(['haip', 'eu-age'])(
    'under %s, each document answers the query for its doctype',
    async (profile) => {
      const dcql_query = { credentials: [...mdocQuery().credentials, ...over18Query().credentials] };
      const age = foreignMdoc(signer, { docType: 'eu.europa.ec.av.1', namespace: 'eu.europa.ec.av.1' });
      const { iso, post } = await start({ profile, dcql_query });
      const outcome = await post(await answerOf(iso, ORIGIN, [age, foreignMdoc(signer)]));
      expectVerdict(outcome, null);
      expect(outcome.result.wallet_response.credential_subject_data).toMatchObject({
        id: [{ docType: MDL }],
        age: [{ docType: age.docType }],
      });
    },
  );

  test('an answer for another origin cannot be decrypted, and a proof for another one fails', async () => {
    const { iso, post } = await start();
    expectRefusal(
      (await post(await answerOf(iso, ELSEWHERE, [foreignMdoc(signer)]))).answer,
      400,
      PENDING,
      'another origin',
    );
    expectVerdict(
      await post(await answerOf(iso, ORIGIN, [foreignMdoc(signer)], ELSEWHERE)),
      'holder_binding_mismatch',
    );
  });

  test('an answer without documents fails', async () => {
    const { iso, post } = await start();
    expectVerdict(await post(await answerOf(iso, ORIGIN, [])), 'invalid_presentation_submission');
  });
});
