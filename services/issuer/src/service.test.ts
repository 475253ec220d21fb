import { beforeAll, describe, expect, test } from '@jest/globals';
import { parseJwt } from '@svc-trust/crypto';
import {
  createOffer,
  createStatusList,
  eventually,
  expectRefusal,
  newSigner,
  offerBody,
  OFFERS,
  publishedStatuses,
  scratchFile,
  tally,
  TcpProxy,
  times,
  timesAtMost,
  useStack,
} from '@svc-trust/testing';
import { collect, IssuanceSession, PRE_AUTHORIZED_GRANT, readOffer, signPossession } from '@svc-trust/wallet';

const stack = useStack();
const indexesOf = (held) => held.map(({ credential }) => credential.claims.status.status_list.idx);

async function issued(issuer, list) {
  const offer = await createOffer(issuer, { status_lists: [list] });
  return { ...offer, indexes: indexesOf(await collect(offer.deeplink, { dpop: false })) };
}

describe('start-up', () => {
  test('names a key that is not the published one', async () => {
    const identity = await stack.onboard();
    await expect(stack.issuer({ STATUS_LIST_KEY: identity.keys.authentication }, identity)).rejects.toThrow(
      /exit code 78[^]*\n {2}- STATUS_LIST_KEY: the key does not match the one published as did:.*#assert-key-01/,
    );
  });

  test('names a DID whose log is that of another', async () => {
    const identity = await stack.onboard();
    const mistyped = { ...identity, did: identity.did.replace(':Qm', ':Qn') };
    await expect(stack.issuer({}, mistyped)).rejects.toThrow(`is that of ${identity.did}`);
  });

  test('reports every fault at once, those of the metadata file with their paths', async () => {
    const types = {
      a: { format: 'ldp_vc', credential_metadata: { claims: [{ path: ['x'], mandatry: true }] } },
      c: { format: 'dc+sd-jwt' },
      b: { format: 'dc+sd-jwt', vct: 'b', claims: 'name' },
    };
    const faulty = {
      SDJWT_KEY: '',
      SVC_PARTNER_ID: 'me',
      DID_SDJWT_VERIFICATION_METHOD: 'did:tdw:other:h.example#key',
      METADATA_CONFIG_FILE: scratchFile({ credential_configurations_supported: types }),
    };
    const { message } = await stack.issuer(faulty).catch((error) => error);
    const paths = ['a.format', 'c.vct', 'a.credential_metadata.claims[0].mandatry', 'b.claims'].map(
      (path) => `credential_configurations_supported.${path}:`,
    );
    for (const fault of ['SDJWT_KEY: not set', 'SVC_PARTNER_ID:', 'DID_SDJWT_VERIFICATION_METHOD:', ...paths])
      expect(message).toContain(fault);
  });
});

test('with the registry down, the issuer starts and takes changes, and catches up after a crash', async () => {
  const own = await stack.onboard();
  const registry = await stack.registry();
  const issuer = await stack.issuer({ MONGODB_DATABASE: `${stack.namespace}-outage` }, own);
  const list = (await createStatusList(issuer)).statusRegistryUrl;
  const credential = await issued(issuer, list);
  await registry.stop();
  await issuer.restart();

  const answers = await Promise.all([credential.patch('REVOKED'), credential.patch('REVOKED')]);
  expect(answers).toMatchObject(
    Array(2).fill({ status: 202, body: { id: credential.id, status: 'REVOKED' } }),
  );
  expectRefusal(
    await issuer.api.post('/management/api/status-list').send({ maxLength: 8, config: { bits: 1 } }),
    503,
    'temporarily_unavailable',
    'status registry',
  );
  expect(await issuer.metric('svc_status_changes_unpublished')).toBe(1);
  expect(await issuer.metric('svc_status_changes_oldest_age_seconds')).toBeGreaterThan(4);
  await issued(issuer, list);
  await issuer.crash();

  // Every token has run out during the outage.
  await stack.db.collection('registry_tokens').deleteMany({});
  await registry.restart();
  await eventually(async () => expect(await publishedStatuses(list, credential.indexes)).toEqual([1]));
  await eventually(async () => expect(await issuer.metric('svc_status_changes_unpublished')).toBe(0));
  await issuer.stop();
});

test('a list is signed again before it expires, and keeps its entries', async () => {
  const issuer = await stack.issuer({
    STATUS_LIST_VALIDITY_SEC: '8',
    MONGODB_DATABASE: `${stack.namespace}-ageing`,
  });
  const list = (await createStatusList(issuer)).statusRegistryUrl;
  const credential = await issued(issuer, list);
  await credential.patch('SUSPENDED').expect(200);
  const published = async () => parseJwt(await (await fetch(list)).text(), 'it').payload;
  const before = await published();
  await eventually(async () => expect((await published()).exp).toBeGreaterThan(before.exp));
  expect(await publishedStatuses(list, credential.indexes)).toEqual([2]);
  await issuer.stop();
});

test('an override signs with a key of the ring, for this offer alone', async () => {
  const [identity, other] = [await stack.onboard(), await stack.onboard()];
  const issuer = await stack.issuer(
    {
      SIGNING_KEY_RING: JSON.stringify({ branch: other.keys.assertion }),
      MONGODB_DATABASE: `${stack.namespace}-ring`,
    },
    identity,
  );
  const configuration_override = { issuer_did: other.did, key_id: 'branch' };
  const issuerOf = async (changes) =>
    (await collect((await createOffer(issuer, changes)).deeplink))[0].credential.sdJwt.jwt.header.kid;
  expect([await issuerOf({ configuration_override }), await issuerOf({})]).toEqual(
    [other, identity].map(({ did }) => `${did}#assert-key-01`),
  );

  const post = (changes) => issuer.api.post(OFFERS).send(offerBody(changes));
  expectRefusal(
    await post({ configuration_override: { issuer_did: other.did } }),
    400,
    'invalid_request',
    'does not match',
  );
  // The registry refuses another partner's DID. Each try must not cost an entry of the quota.
  const refusedList = () =>
    issuer.api
      .post('/management/api/status-list')
      .send({ maxLength: 8, config: { bits: 1 }, configuration_override });
  for (let round = 0; round < 3; round++)
    expectRefusal(await refusedList(), 400, 'registry_refused', 'not a DID of this partner');
  expect(
    await stack.db.collection('registry_status_lists').countDocuments({ partnerId: identity.partnerId }),
  ).toBe(1);

  const status_lists = [(await createStatusList(issuer)).statusRegistryUrl];
  expectRefusal(
    await post({ configuration_override, status_lists }),
    400,
    'invalid_request',
    "not by the credential's DID",
  );
  await issuer.stop();
});

describe('two replicas', () => {
  let replicas, list, slowLink;
  beforeAll(async () => {
    const first = await stack.issuer();
    slowLink = await TcpProxy.to((await stack.registry()).url);
    replicas = [
      first,
      await stack.issuer(
        { EXTERNAL_URL: first.url, SVC_STATUS_REGISTRY_API_URL: slowLink.url },
        first.identity,
      ),
    ];
    list = (await createStatusList(first, 2, 2000)).statusRegistryUrl;
  });
  const replica = (turn) => replicas[turn % 2];

  test.each([0, 1])('every step works on either, starting on replica %d', async (start) => {
    let turn = start;
    const next = () => replica(turn++);
    const offer = await createOffer(next(), {
      status_lists: [list],
      credential_metadata: { deferred: true },
    });
    const call = (endpoint) => next().api.post(`/oid4vci/api/${endpoint}`);
    const { access_token } = (
      await call('token')
        .type('form')
        .send({ grant_type: PRE_AUTHORIZED_GRANT, 'pre-authorized_code': offer.code })
    ).body;
    const { c_nonce: nonce } = (await call('nonce')).body;

    const jwt = [await signPossession('openid4vci-proof+jwt', { aud: replicas[0].url, nonce }, newSigner())];
    const ask = (endpoint, body) => call(endpoint).auth(access_token, { type: 'bearer' }).send(body);
    const { transaction_id } = (
      await ask('credential', { credential_configuration_id: 'demo-id', proofs: { jwt } }).expect(202)
    ).body;
    await offer.patch('READY', next()).expect(200);
    const { notification_id } = (await ask('deferred_credential', { transaction_id }).expect(200)).body;
    await ask('notification', { notification_id, event: 'credential_accepted' }).expect(204);
    await offer.patch('REVOKED', next()).expect(200);
    const keys = await times(
      2,
      async () =>
        (await next().api.get('/.well-known/openid-credential-issuer')).body.credential_request_encryption
          .jwks,
    );
    expect(keys[0]).toEqual(keys[1]);
  });

  test('1,000 offers, 32 at a time, share no index', async () => {
    const { id, statusRegistryUrl } = await createStatusList(replicas[0], 1, 1000);

    const post = (turn) =>
      fetch(replica(turn).url + OFFERS, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(offerBody({ status_lists: [statusRegistryUrl] })),
      });
    expect(tally((await timesAtMost(32, 1000, post)).map(({ status }) => status))).toEqual({ 200: 1000 });
    expect(
      await stack.db
        .collection('issuer_offers')
        .distinct('statusEntries.indexes', { 'statusEntries.listId': id }),
    ).toEqual([...Array(1000).keys()]);
  });

  test('200 concurrent revocations are all in the published list, and share uploads', async () => {
    const credentials = [];
    while (credentials.length < 200)
      credentials.push(...(await times(20, (turn) => issued(replica(turn), list))));
    const uploads = () =>
      stack.db.collection('registry_audit').countDocuments({ action: 'status_list.uploaded' });
    const before = await uploads();
    await times(200, async (turn) => {
      await eventually(() => credentials[turn].patch('REVOKED', replica(turn)).expect(200));
      if (turn % 10 === 0) expect(await publishedStatuses(list, credentials[turn].indexes)).toEqual([1]);
    });
    expect(
      await publishedStatuses(
        list,
        credentials.flatMap(({ indexes }) => indexes),
      ),
    ).toEqual(Array(200).fill(1));
    expect((await uploads()) - before).toBeLessThan(100);
  });

  test('an upload that was held up on its way does not replace a newer list', async () => {
    const [first, second] = [await issued(replicas[0], list), await issued(replicas[0], list)];
    const revision = async () =>
      (await stack.db.collection('issuer_status_list_contents').findOne({ url: list })).revision;
    const before = await revision();
    slowLink.freeze();
    const heldUp = first.patch('SUSPENDED', replicas[1]).then(({ status }) => status);
    await eventually(async () => expect(await revision()).toBeGreaterThan(before));
    await first.patch('REVOKED', replicas[0]).expect(200);
    await second.patch('REVOKED', replicas[0]).expect(200);
    slowLink.restore();
    await heldUp;
    expect(await publishedStatuses(list, [...first.indexes, ...second.indexes])).toEqual([1, 1]);
  });

  test('a code and a nonce each work exactly once', async () => {
    const { code } = await createOffer(replicas[0]);
    const tokens = await times(20, (turn) =>
      replica(turn)
        .api.post('/oid4vci/api/token')
        .type('form')
        .send({ grant_type: PRE_AUTHORIZED_GRANT, 'pre-authorized_code': code }),
    );
    expect(tally(tokens.map(({ status }) => status))).toEqual({ 200: 1, 400: 19 });

    const sessions = await times(10, async () =>
      IssuanceSession.start(await readOffer((await createOffer(replicas[0])).deeplink), { dpop: false }),
    );
    const request = {
      credential_configuration_id: 'demo-id',
      proofs: { jwt: await sessions[0].proveKeys([newSigner()]) },
    };
    const outcomes = await times(10, (turn) =>
      sessions[turn].request(`${replica(turn).url}/oid4vci/api/credential`, request).then(
        () => 'issued',
        ({ code: error }) => error,
      ),
    );
    expect(tally(outcomes)).toEqual({ issued: 1, invalid_nonce: 9 });
  });

  test('an expired registry token is renewed once', async () => {
    const tokens = stack.db.collection('registry_tokens');
    const access = { customerKey: replicas[0].identity.application.customer_key, kind: 'access' };
    await tokens.deleteMany(access);
    await times(10, (turn) => createStatusList(replica(turn), 1, 8));
    expect(await tokens.countDocuments(access)).toBe(1);
  });
});
