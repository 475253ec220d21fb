import { beforeAll, expect, test } from '@jest/globals';
import { parseJwt } from '@svc-trust/crypto';
import {
  createOffer,
  createStatusList,
  expectRefusal,
  offerBody,
  OFFERS,
  PERSON,
  useStack,
} from '@svc-trust/testing';
import { collect } from '@svc-trust/wallet';

const HASH = `sha256-${'A'.repeat(43)}=`;
const stack = useStack();
let issuer, list;
beforeAll(async () => {
  issuer = await stack.issuer({ METADATA_CONFIG_FILE: 'docs/examples/issuer-metadata.jsonc' });
  list = (await createStatusList(issuer, 2, 100_000)).statusRegistryUrl;
});

const post = (changes) => issuer.api.post(OFFERS).send(offerBody({ status_lists: [list], ...changes }));
const BOAT = { credential_subject_data: { holder: { name: 'A' }, categories: ['A'] } };

test('a sound offer has no warnings', async () => {
  expect(Object.keys((await post()).body)).toEqual(['management_id', 'offer_id', 'offer_deeplink']);
});

test.each([
  [
    'status_lists: the offer names no status list, so its credential can never be revoked',
    { status_lists: undefined },
  ],
  ['can never be revoked', { status_lists: [] }],
  [
    'offer_validity_seconds: 0 counts as not given',
    { offer_validity_seconds: 0, deferred_offer_validity_seconds: 0 },
  ],
  ['no effect without credential_metadata.deferred', { deferred_offer_validity_seconds: 60 }],
  ['key_pin: it has no effect', { configuration_override: { key_pin: 'a-secret-pin' } }],
  ['is not of the form sha256-', { credential_metadata: { 'vct#integrity': 'abc' } }],
  [
    'what the issuer serves at',
    {
      ...BOAT,
      metadata_credential_supported_id: ['boat-licence'],
      credential_metadata: { 'vct#integrity': HASH },
    },
  ],
  [
    'can describe only one',
    {
      ...BOAT,
      metadata_credential_supported_id: ['boat-licence', 'demo-id'],
      credential_metadata: { vct_metadata_uri: 'https://h.example' },
    },
  ],
])('is made, with a warning: %s', async (warning, changes) => {
  const { body } = await post(changes).expect(200);
  expect(body.warnings).toEqual([expect.stringContaining(warning)]);
  expect(await collect(body.offer_deeplink)).not.toEqual([]);
  expect(
    JSON.stringify([body, await stack.db.collection('issuer_offers').findOne({ _id: body.management_id })]),
  ).not.toContain('a-secret-pin');
});

test('the hash that a warning names is that of the served type metadata', async () => {
  const boat = (hash) =>
    post({
      ...BOAT,
      metadata_credential_supported_id: ['boat-licence'],
      credential_metadata: { 'vct#integrity': hash },
    });
  const [right] = /sha256-\S+$/.exec((await boat(HASH)).body.warnings[0]);
  await fetch(`${issuer.url}/oid4vci/vct/boat-licence`, { integrity: right });
  expect((await boat(right)).body.warnings).toBeUndefined();
});

test.each([
  ['a signed JWT', { credential_subject_data: 'ey.ey.sig' }],
  ['that is the vct of the type "demo-id"', { metadata_credential_supported_id: ['demo-id-v1'] }],
  [
    '"vct#integrity" is reserved; give it in credential_metadata',
    { credential_subject_data: { 'vct#integrity': HASH } },
  ],
  ['"aka_vcts" is reserved', { credential_subject_data: { ...PERSON, aka_vcts: ['passport'] } }],
])('is refused: %s', async (cause, changes) => {
  expectRefusal(await post(changes), 400, 'invalid_request', cause);
});

test('vct#integrity goes into the credential in the clear, and shows in the record', async () => {
  const credential_metadata = { 'vct#integrity': HASH };
  const { id, deeplink } = await createOffer(issuer, { credential_metadata });
  expect((await collect(deeplink))[0].credential.sdJwt.jwt.payload).toMatchObject(credential_metadata);
  expect((await issuer.api.get(`${OFFERS}/${id}`)).body).toMatchObject({ credential_metadata });
});

test("a batch's times are rounded", async () => {
  const { deeplink } = await createOffer(issuer, { credential_valid_until: '2099-01-01T01:02:03Z' });
  expect((await collect(deeplink, { count: 2 })).map(({ credential }) => credential.claims.exp)).toEqual([
    4070908800, 4070908800,
  ]);
});

test('a status list has the zlib header of the highest level, new and after a change', async () => {
  const header = async () =>
    Buffer.from(
      parseJwt(await (await fetch(list)).text(), 'it').payload.status_list.lst,
      'base64url',
    ).toString('hex', 0, 2);
  expect(await header()).toBe('78da');
  const offer = await createOffer(issuer, { status_lists: [list] });
  await collect(offer.deeplink);
  await offer.patch('REVOKED').expect(200);
  expect(await header()).toBe('78da');
});
