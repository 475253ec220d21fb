// An issuer with a certificate, and no DID or registry.
import { beforeAll, describe, expect, test } from '@jest/globals';
import { parseJwt } from '@svc-trust/crypto';
import { CborTag, decodeEmbeddedCbor } from '@svc-trust/encoding';
import {
  certifiedVerdictOn,
  createStatusList,
  expectRefusal,
  inDays,
  MDL_NAMESPACE as MDL,
  NAMES,
  offerOf,
  OFFERS,
  orderOf,
  publishedStatusesOf,
  refusal,
  scratchFile,
  sessionFor,
  statusOf,
  tally,
  times,
  timesAtMost,
  useStack,
} from '@svc-trust/testing';
import { collect } from '@svc-trust/wallet';

const [LISTS, PID, CLUB] = ['/management/api/status-list', 'eu.europa.ec.eudi.pid.1', 'org.example.club'];
const TYPES = {
  pid: { format: 'mso_mdoc', doctype: PID },
  club: {
    format: 'mso_mdoc',
    doctype: CLUB,
    credential_metadata: {
      claims: [{ path: [CLUB, 'name'], mandatory: true }, { path: [`${CLUB}.extra`, 'joined'] }],
    },
    issuance: {
      element_types: { badge: 'bytes', [`${CLUB}.extra`]: { joined: 'tdate' } },
      validity_seconds: 40_000_000,
    },
  },
  flat: {
    format: 'mso_mdoc',
    doctype: CLUB,
    issuance: { schema: { properties: { level: { type: 'integer' } } } },
  },
  nested: {
    format: 'mso_mdoc',
    doctype: CLUB,
    issuance: { schema: { properties: { [CLUB]: { properties: { level: { type: 'integer' } } } } } },
  },
  ticket: {
    format: 'dc+sd-jwt',
    vct: 'ticket',
    issuance: {
      validity_seconds: 86_400,
      schema: {
        required: ['seat', 'day'],
        properties: {
          seat: { type: 'string', pattern: '^([A-Z]+)+\\d$' },
          day: { format: 'date' },
          row: { maximum: 9 },
        },
        additionalProperties: false,
      },
    },
  },
};
const stack = useStack();
let issuer, replica, verifier;
beforeAll(async () => {
  [issuer, verifier] = await Promise.all([
    stack.certifiedIssuer({ AUTOMATIC_STATUS_LIST_SIZE: '16' }, TYPES),
    stack.certifiedVerifier(),
  ]);
  replica = await issuer.replica();
}, 120_000);

const post = (type, claims, changes) =>
  issuer.api
    .post(OFFERS)
    .send({ metadata_credential_supported_id: [type], credential_subject_data: claims, ...changes });
const collected = async (type, claims, count) =>
  collect((await offerOf(issuer, type, { credential_subject_data: claims })).deeplink, { count });
const verdictOn = (held) => certifiedVerdictOn(verifier, held, issuer.root);
const itemsOf = ({ credential }) => credential.disclosures.map(({ item }) => decodeEmbeddedCbor(item, 'it'));
const valuesOf = (held) =>
  Object.fromEntries(itemsOf(held).map((item) => [item.get('elementIdentifier'), item.get('elementValue')]));
const tag = (number, value) => expect.objectContaining({ tag: number, value });

test('the metadata describes an mdoc as OpenID4VCI does, and never shows our own options', async () => {
  const { body, text } = await issuer.api.get('/.well-known/openid-credential-issuer');
  expect(body.credential_configurations_supported['demo-mdl']).toMatchObject({
    format: 'mso_mdoc',
    doctype: `${MDL}.mDL`,
    cryptographic_binding_methods_supported: ['cose_key'],
    credential_signing_alg_values_supported: [-7],
  });
  expect(text).not.toMatch(/"issuance"|element_types/);
  expect(issuer.log()).not.toContain('"about":"settings"');
  expect(await issuer.run('--doctor')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/X509_CERTIFICATE_CHAIN[^]*OIDC_ISSUER_URL[^]*CLAIMS_CALLBACK_URL/),
  });
});

test.each(['demo-mdl', 'demo-pid'])(
  '%s passes our verifier until the moment of its revocation',
  async (type) => {
    const offer = await offerOf(issuer, type);
    const [held] = await collect(offer.deeplink);
    expect(await verdictOn(held)).toBe(null);
    await offer.patch('REVOKED', replica).expect(200);
    expect(await verdictOn(held)).toBe('credential_revoked');
  },
);

test('an SD-JWT can be suspended, and an mdoc, whose list has one bit, cannot', async () => {
  const [pid, mdl] = [await offerOf(issuer, 'demo-pid'), await offerOf(issuer, 'demo-mdl')];
  const [[held]] = await Promise.all([pid, mdl].map(({ deeplink }) => collect(deeplink)));
  await pid.patch('SUSPENDED').expect(200);
  expect(await verdictOn(held)).toBe('credential_suspended');
  expectRefusal(await mdl.patch('SUSPENDED'), 400, 'invalid_transition', '1 bit');
  expect(parseJwt(held.token.split('~')[0], 'it')).toMatchObject({
    header: { x5c: issuer.signer.x5c },
    payload: { iss: issuer.url },
  });
});

describe('elements', () => {
  test('of an mDL get their built-in types, flat or by namespace', async () => {
    const elements = {
      ...NAMES,
      birth_date: '1990-04-12',
      issue_date: '2024-01-31T13:00:00.5+01:00',
      portrait: 'data:image/jpeg;base64,/9j/4A==',
      age_over_18: false,
      sex: 0,
      driving_privileges: [{ vehicle_category_code: 'B', issue_date: '2010-01-01' }],
    };
    for (const claims of [elements, { [MDL]: elements }]) {
      const [held] = await collected('demo-mdl', claims);
      expect(valuesOf(held)).toEqual({
        ...elements,
        birth_date: tag(1004, '1990-04-12'),
        issue_date: tag(0, '2024-01-31T12:00:00Z'),
        portrait: Buffer.from('ffd8ffe0', 'hex'),
        driving_privileges: [
          new Map([
            ['vehicle_category_code', 'B'],
            ['issue_date', expect.any(CborTag)],
          ]),
        ],
      });
    }
  });

  test("of an operator's type get its element_types", async () => {
    const [held] = await collected('club', {
      [CLUB]: { name: '2020-01-01', badge: '_-8' },
      [`${CLUB}.extra`]: { joined: '2020-01-01T00:00:00Z' },
    });
    expect(valuesOf(held)).toEqual({
      name: '2020-01-01',
      badge: Buffer.from('ffef', 'hex'),
      joined: tag(0, '2020-01-01T00:00:00Z'),
    });
  });

  test.each([
    [
      'demo-mdl',
      { ...NAMES, birth_date: '12.04.1990', height: '180' },
      /birth_date must be a full-date.*height must be a whole number/,
    ],
    ['demo-mdl', { ...NAMES, birth_date: '1990-02-30' }, 'birth_date must be a full-date'],
    ['demo-mdl', { ...NAMES, portrait: 'not base64!' }, 'portrait must be bytes'],
    [
      'demo-mdl',
      { ...NAMES, driving_privileges: [{ expiry_date: 2030 }] },
      'driving_privileges.0.expiry_date',
    ],
    ['demo-mdl', { ...NAMES, portrait: `${'='.repeat(900_000)}x` }, 'portrait must be bytes'],
    ['demo-mdl', { [`${MDL}.mDL`]: NAMES }, 'is the doctype, and no namespace'],
    ['demo-mdl', { given_name: 'Sample' }, `mandatory claims ${MDL}.family_name`],
    ['demo-mdl', { [MDL]: NAMES, sex: 1 }, '"sex" is no namespace'],
    ['demo-mdl', { ...NAMES, deep: JSON.parse('['.repeat(20) + ']'.repeat(20)) }, 'levels'],
    ['pid', { nationality: 'DE' }, 'nationality must be an array'],
    ['demo-age', { age_over_18: 'true' }, 'age_over_18 must be true or false'],
    ['demo-age', { age_over_18: true, given_name: 'Sample' }, 'given_name is not allowed'],
    ['club', { name: 'Sample' }, 'no namespace'],
    ...['flat', 'nested'].flatMap((type) =>
      [{ level: 'x' }, { [CLUB]: { level: 'x' } }].map((claims) => [type, claims, 'level must be integer']),
    ),
    [
      'ticket',
      { seat: `${'A'.repeat(5000)}!`, row: 10, gate: 1 },
      /day is required; gate is not allowed; seat must match.*row must be <= 9/,
    ],
  ])('that do not fit %s are refused at the offer (%#)', async (type, claims, cause) => {
    expectRefusal(await post(type, claims), 400, 'invalid_request', cause);
  });

  test('in a namespace that the type does not name get a warning', async () => {
    expect(
      (await post('demo-mdl', { [MDL]: NAMES, 'org.iso.18013.51': { sex: 'x' } })).body.warnings,
    ).toEqual([expect.stringContaining('does not name this namespace')]);
  });

  test('that come later are checked too, and a deferred mdoc is then collected', async () => {
    const offer = await offerOf(issuer, 'demo-mdl', {
      credential_subject_data: null,
      credential_metadata: { deferred: true },
    });
    const order = await orderOf(await sessionFor(offer), 'demo-mdl', 2);
    const [deferral, supply] = [
      await order.send(),
      (claims) => issuer.api.patch(`${OFFERS}/${offer.id}`).send(claims),
    ];
    expectRefusal(await supply({ ...NAMES, birth_date: 1990 }), 400, 'invalid_request', 'birth_date');
    await supply(NAMES).expect(200);
    expect(await Promise.all((await order.poll(deferral)).map(verdictOn))).toEqual([null, null]);
  });
});

test('the members of a batch share no salt, key, digest, index or exact time, though their lists fill up', async () => {
  const offer = await offerOf(issuer, 'demo-age', {
    credential_subject_data: { age_over_18: true, age_over_21: false },
  });
  const batch = await collect(offer.deeplink, { count: 30 });
  const distinct = (values) => new Set(values.map((value) => JSON.stringify(value))).size;
  const msos = batch.map(({ credential }) => credential.mso);
  expect([
    distinct(batch.flatMap(itemsOf).map((item) => item.get('random'))),
    distinct(batch.flatMap(itemsOf).map((item) => item.get('digestID'))),
    distinct(
      msos.flatMap(({ valueDigests }) =>
        [...valueDigests.values()].flatMap((digests) => [...digests.values()]),
      ),
    ),
    distinct(msos.map(({ deviceKeyInfo }) => deviceKeyInfo.get('deviceKey').get(-2))),
    distinct(batch.map(statusOf)),
  ]).toEqual([60, 60, 60, 30, 30]);
  for (const time of [msos[0].signed, msos[0].validFrom, msos[0].validUntil])
    expect(time.getTime() % 86_400_000).toBe(0);
  await offer.patch('REVOKED').expect(200);
  expect(tally(await publishedStatusesOf(batch))).toEqual({ 1: 30 });
  const { status_lists: lists } = (await issuer.api.get(`${OFFERS}/${offer.id}`)).body;
  expect([lists.length > 1, lists.flatMap(({ indexes }) => indexes).length]).toEqual([true, 30]);
});

describe('status lists', () => {
  test('are made as needed by two replicas, which hand out no entry twice', async () => {
    const offers = await timesAtMost(16, 80, (turn) => offerOf(turn % 2 ? issuer : replica, 'demo-pid'));
    const records = await stack.db
      .collection('issuer_offers')
      .find({ _id: { $in: offers.map(({ id }) => id) } })
      .toArray();
    expect(new Set(records.map(({ statusEntries: { url, indexes } }) => `${url} ${indexes}`)).size).toBe(80);
  });

  test('show each of many revocations at once to the next reader, at any replica', async () => {
    const offers = await times(12, () => offerOf(issuer, 'demo-mdl'));
    const held = await Promise.all(offers.map(({ deeplink }) => collect(deeplink)));
    expect(await publishedStatusesOf(held.flat())).toEqual(Array(12).fill(0));
    await times(12, async (turn) => {
      await offers[turn].patch('REVOKED', turn % 2 ? issuer : replica).expect(200);
      expect(await publishedStatusesOf(held[turn])).toEqual([1]);
    });
  });

  test('of an offer with both formats are revoked together', async () => {
    const offer = await offerOf(issuer, ['demo-pid', 'demo-mdl']);
    const held = await collect(offer.deeplink, { count: 2 });
    await offer.patch('REVOKED').expect(200);
    expect(await publishedStatusesOf(held)).toEqual([1, 1, 1, 1]);
  });

  test('are served as JWT or CWT by Accept, and never from a cache that has not asked', async () => {
    const { id, statusRegistryUrl } = await createStatusList(issuer, 1);
    expect(statusRegistryUrl).toBe(`${issuer.url}/oid4vci/status/${id}`);
    const read = (accept, headers) => fetch(statusRegistryUrl, { headers: { accept, ...headers } });
    for (const [accept, form] of [
      ['*/*', 'jwt'],
      ['application/statuslist+cwt', 'cwt'],
      ['text/html', 'jwt'],
    ]) {
      const { headers } = await read(accept);
      expect([headers.get('content-type'), headers.get('cache-control')]).toEqual([
        `application/statuslist+${form}`,
        'no-cache',
      ]);
    }
    const known = { 'if-none-match': (await read('*/*')).headers.get('etag') };
    expect((await read('*/*', known)).status).toBe(304);
    await replica.api
      .post(`${LISTS}/${id}/revocations`)
      .send({ indexes: [3] })
      .expect(200);
    expect((await read('*/*', known)).status).toBe(200);
    await issuer.api.get('/oid4vci/status/00000000-0000-4000-8000-000000000000').expect(404);
  });

  test("cannot be a DID's here, and one of two bits is doubted for an mdoc", async () => {
    expectRefusal(
      await issuer.api.post(LISTS).send({ maxLength: 8, config: { bits: 1 }, signer: 'did' }),
      400,
      'invalid_request',
      'ISSUER_ID',
    );
    const status_lists = [(await createStatusList(issuer, 2)).statusRegistryUrl];
    expect((await post('demo-mdl', NAMES, { status_lists })).body.warnings).toEqual([
      expect.stringContaining('only 1'),
    ]);
  });
});

describe("a credential's time", () => {
  test("ends with the certificate, or after its type's validity_seconds, to the minute", async () => {
    const [[pid], [ticket]] = [
      await collected('demo-pid', NAMES),
      await collected('ticket', { seat: 'A1', day: '2030-01-31' }),
    ];
    expect(pid.credential.claims.exp).toBeCloseTo(inDays(300) / 1000, -4);
    expect(ticket.credential.claims.exp).toBeCloseTo(inDays(1) / 1000, -2.5);
    expect(ticket.credential.claims.exp % 60).toBe(0);
  });

  test('outlives the certificate only with a warning', async () => {
    const outlives = expect.arrayContaining([
      expect.stringMatching(/outlives its certificate: .*valid only until/),
    ]);
    expect(
      (await post('demo-mdl', NAMES, { credential_valid_until: inDays(299) })).body.warnings,
    ).toBeUndefined();
    expect((await post('demo-mdl', NAMES, { credential_valid_until: inDays(301) })).body.warnings).toEqual(
      outlives,
    );
    const { body } = await post('club', { [CLUB]: { name: 'A' } });
    expect(body.warnings).toContainEqual(expect.stringContaining('ends with its certificate'));
    expect((await collect(body.offer_deeplink))[0].credential.mso.validUntil / 1000).toBeCloseTo(
      inDays(300) / 1000,
      -4,
    );
    expectRefusal(
      await post('demo-mdl', NAMES, { credential_valid_from: inDays(301) }),
      400,
      'invalid_request',
      'valid only until',
    );
  });
});

test.each([
  [
    { X509_CERTIFICATE_CHAIN: undefined, X509_SIGNING_KEY: undefined },
    /ISSUER_ID: not set[^]*"demo-mdl".*a certificate signs it/,
  ],
  [
    { CLAIMS_CALLBACK_URL: undefined, ISSUER_PROFILE: 'haip' },
    /WALLET_ATTESTERS_FILE: not set[^]*"demo-age".*renewable/,
  ],
  [
    {
      METADATA_CONFIG_FILE: scratchFile({
        credential_configurations_supported: {
          a: { format: 'mso_mdoc' },
          b: { format: 'dc+sd-jwt', vct: 'b', issuance: { revokable: true, schema: { requierd: [] } } },
        },
      }),
    },
    /a\.doctype: is required.*nearest known one is revocable.*unknown keyword: "requierd"/,
  ],
])('settings that cannot work are named (%#)', async (changes, cause) => {
  expect(await issuer.run('--doctor', changes)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(cause),
  });
});

test("a reader's certificate stops the start, and a root gets a warning", async () => {
  const check = ({ pem, keyPem }) =>
    issuer.run('--doctor', { X509_CERTIFICATE_CHAIN: pem, X509_SIGNING_KEY: keyPem });
  expect(await check(await issuer.root.issue({ eku: '1.0.18013.5.1.6' }))).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('is for reader authentication'),
  });
  expect((await check(issuer.root)).stdout).toContain('is self-signed');
});

describe('after a change of the signer certificate', () => {
  const signerOfList = async (held) =>
    parseJwt(await (await fetch(statusOf(held).uri)).text(), 'it').header.x5c;
  const settingsOf = ({ pem, keyPem }) => ({ X509_CERTIFICATE_CHAIN: pem, X509_SIGNING_KEY: keyPem });

  test('earlier credentials stay valid and revocable, with the earlier key and without it', async () => {
    const offers = await times(3, () => offerOf(issuer, 'demo-mdl'));
    const [[first], [second]] = [await collect(offers[0].deeplink), await collect(offers[1].deeplink)];
    const next = await issuer.root.issue({ name: 'Next Signer', notBefore: new Date(Date.now() - 1000) });
    await issuer.restart({
      ...settingsOf(next),
      SIGNING_KEY_RING: JSON.stringify({ earlier: issuer.signer.keyPem }),
    });
    const [[open], [later]] = [await collect(offers[2].deeplink), await collected('demo-mdl', NAMES)];
    expect(await Promise.all([first, open, later].map(verdictOn))).toEqual([null, null, null]);
    expect(await Promise.all([first, open, later].map(signerOfList))).toEqual([
      issuer.signer.x5c,
      next.x5c,
      next.x5c,
    ]);
    await offers[0].patch('REVOKED').expect(200);

    await issuer.restart(settingsOf(next));
    expect([await verdictOn(first), await verdictOn(second), await signerOfList(second)]).toEqual([
      'credential_revoked',
      null,
      next.x5c,
    ]);
    await offers[1].patch('REVOKED').expect(200);
    expect(await verdictOn(second)).toBe('credential_revoked');
  });

  test('to one that has expired, nothing is issued and nothing used up', async () => {
    const offer = await offerOf(issuer, 'demo-mdl');
    await issuer.restart(settingsOf(await issuer.root.issue({ notAfter: inDays(-1) })));
    expectRefusal(await post('demo-mdl', NAMES), 400, 'invalid_request', 'expired');
    await expect(collect(offer.deeplink)).rejects.toMatchObject(
      refusal(503, 'temporarily_unavailable', 'certificate'),
    );
    expect(await offer.phase()).toBe('IN_PROGRESS');
  });
});
