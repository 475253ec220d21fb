// The drill of docs/operations.md, and what holds even if a step of it is forgotten.
import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from '@jest/globals';
import {
  createOffer,
  createStatusList,
  eventually,
  expectRefusal,
  offerBody,
  OFFERS,
  publishedStatuses,
  TcpProxy,
  useStack,
  verdictOn,
} from '@svc-trust/testing';
import { collect } from '@svc-trust/wallet';

const LISTS = '/management/api/status-list';
const REVOKED = 'credential_revoked';
const stack = useStack();
let issuer, verifier, registry;
beforeAll(async () => {
  [issuer, verifier, registry] = await Promise.all([stack.issuer(), stack.verifier(), stack.registry()]);
});

/** Returns a function that restores the collections whose names match. */
async function backUp() {
  const backup = [];
  for (const collection of await stack.db.collections())
    backup.push([collection, await collection.find().toArray()]);
  return async (names, settings) => {
    await issuer.stop();
    for (const [collection, records] of backup.filter(([{ collectionName }]) => names.test(collectionName))) {
      await collection.deleteMany({});
      if (records.length > 0) await collection.insertMany(records);
    }
    await registry.restart();
    await issuer.restart(settings);
  };
}

const indexOf = ({ credential }) => credential.claims.status.status_list.idx;
const verdicts = (...held) => Promise.all(held.flat().map((one) => verdictOn(verifier, one)));
const isClosed = async ({ id }) => (await issuer.api.get(`${LISTS}/${id}`)).body.closed;
const offerOn = ({ statusRegistryUrl }) => createOffer(issuer, { status_lists: [statusRegistryUrl] });
const refusedOfferOn = ({ statusRegistryUrl }) =>
  issuer.api.post(OFFERS).send(offerBody({ status_lists: [statusRegistryUrl] }));
const revokeIn = ({ id }, body) => issuer.api.post(`${LISTS}/${id}/revocations`).send(body);

async function issuedOn(list) {
  const offer = await offerOn(list);
  return { ...offer, held: await collect(offer.deeplink) };
}

/** After the backup, an open offer is collected, one credential is revoked, one is suspended, and one more is issued. */
async function liveOnAfterBackup(count) {
  const list = await createStatusList(issuer);
  const [open, revoked, suspended, untouched] = [
    await offerOn(list),
    await issuedOn(list),
    await issuedOn(list),
    await issuedOn(list),
  ];
  const restore = await backUp();
  open.held = await collect(open.deeplink, { count });
  await revoked.patch('REVOKED').expect(200);
  await suspended.patch('SUSPENDED').expect(200);
  return { list, open, revoked, suspended, untouched, lost: await issuedOn(list), restore };
}

test('the drill: everything is restored, and Redis is lost', async () => {
  const { list, open, revoked, untouched, lost, restore } = await liveOnAfterBackup(1);
  await restore(/./, {
    STORE_NAMESPACE: `${stack.namespace}-${randomUUID().slice(0, 4)}`,
    EVENTS_ENABLED: 'false',
  });

  await issuer.api.patch(`${LISTS}/${list.id}`).send({ closed: true }).expect(200);
  await revoked.patch('REVOKED').expect(200);
  await open.patch('CANCELLED').expect(200);
  await revokeIn(list, { indexes: lost.held.map(indexOf) }).expect(200);

  expect(await verdicts(open.held, revoked.held, lost.held, untouched.held)).toEqual([
    REVOKED,
    REVOKED,
    REVOKED,
    null,
  ]);
  expectRefusal(await refusedOfferOn(list), 400, 'invalid_request', 'closed');
  expect(await verdicts((await issuedOn(await createStatusList(issuer))).held)).toEqual([null]);
  await issuer.restart();
});

test('everything is restored: the list closes by itself, and revoking an open offer reaches its whole batch', async () => {
  const { list, open, untouched, lost, restore } = await liveOnAfterBackup(3);
  await restore(/./);
  expect([await isClosed(list), await open.phase()]).toEqual([true, 'OFFERED']);
  await open.patch('REVOKED').expect(200);
  expect(await verdicts(open.held, untouched.held, lost.held)).toEqual([
    REVOKED,
    REVOKED,
    REVOKED,
    null,
    null,
  ]);
});

test("only the issuer is restored: the registry's newer list closes it, and no mark is undone", async () => {
  const { list, open, revoked, suspended, untouched, restore } = await liveOnAfterBackup(1);
  await restore(/^issuer_/, { STORE_NAMESPACE: `${stack.namespace}-other`, EVENTS_ENABLED: 'false' });
  await open.patch('REVOKED').expect(200);
  expect(await verdicts(open.held, revoked.held, suspended.held, untouched.held)).toEqual([
    REVOKED,
    REVOKED,
    'credential_suspended',
    null,
  ]);

  expectRefusal(await refusedOfferOn(list), 400, 'invalid_request', 'closed');
  expectRefusal(
    await issuer.api.patch(`${LISTS}/${list.id}`).send({ closed: false }),
    400,
    'invalid_request',
    'stays closed',
  );
  expectRefusal(await revoked.patch('SUSPENDED'), 400, 'invalid_transition', 'has it as revoked');
  expect(issuer.log()).toContain('the registry holds a newer copy');
  await issuer.restart();
});

test('only the registry is restored: a repeated revocation is true again, and the list stays open', async () => {
  const { list, revoked, restore } = await liveOnAfterBackup(1);
  await restore(/^(?!issuer_)/);
  await revoked.patch('REVOKED').expect(200);
  expect([await verdicts(revoked.held), await isClosed(list)]).toEqual([[REVOKED], false]);
});

test('a restore under a running issuer hands out no entry twice', async () => {
  const list = await createStatusList(issuer);
  await issuedOn(list);
  await issuedOn(list);
  await stack.db.collection('issuer_status_lists').updateOne({ _id: list.id }, { $set: { allocated: 0 } });
  expectRefusal(await refusedOfferOn(list), 400, 'invalid_request', 'closed');
});

test('while Redis is away, cancelling an offer of a closed list is not answered as done', async () => {
  const { list, open, restore } = await liveOnAfterBackup(2);
  const redis = await TcpProxy.to(stack.stores.REDIS_URL);
  redis.cut();
  await restore(/./, { REDIS_URL: redis.url });
  await issuer.api.patch(`${LISTS}/${list.id}`).send({ closed: true }).expect(200);
  expectRefusal(await open.patch('CANCELLED'), 503, 'temporarily_unavailable', 'Redis');
  redis.restore();
  await eventually(() => open.patch('CANCELLED').expect(200));
  expect(await verdicts(open.held)).toEqual([REVOKED, REVOKED]);
});

test('the trust list closes its list, and revokes a statement whose record is lost', async () => {
  const trustList = await stack.trustList();
  const newEntry = async () => {
    const { body } = await trustList.api
      .post('/management/api/trust-statements')
      .send({
        type: 'TrustStatementIssuanceV1',
        subject: issuer.identity.did,
        claims: { canIssue: 'demo-id-v1' },
      })
      .expect(201);
    return (await stack.db.collection('trust_statements').findOneAndDelete({ _id: body.id })).statusEntries;
  };
  const { listId, url, indexes } = await newEntry();
  expect((await trustList.api.get(LISTS)).body.content).toMatchObject([{ id: listId }]);
  await trustList.api.patch(`${LISTS}/${listId}`).send({ closed: true }).expect(200);
  await trustList.api.post(`${LISTS}/${listId}/revocations`).send({ indexes }).expect(200);
  expect(await publishedStatuses(url, indexes)).toEqual([1]);
  expect((await newEntry()).listId).not.toBe(listId);
});

test('an offer that expired after the restore is revoked by cancelling it', async () => {
  const list = await createStatusList(issuer);
  const offer = await offerOn(list);
  const restore = await backUp();
  const held = await collect(offer.deeplink);
  await restore(/^issuer_/);
  await stack.db
    .collection('issuer_offers')
    .updateOne({ _id: offer.id }, { $set: { expiresAt: new Date() } });
  await eventually(async () => expect(await offer.phase()).toBe('EXPIRED'));
  expectRefusal(await offer.patch('REVOKED'), 400, 'invalid_transition', 'CANCELLED revokes its entries');
  await offer.patch('CANCELLED').expect(200);
  expect(await verdicts(held)).toEqual([REVOKED]);
});

test('a list that is closed on request still serves its offers and revocations, and can be opened again', async () => {
  const [list, spare] = [await createStatusList(issuer), await createStatusList(issuer)];
  const offer = await offerOn(list);
  await issuer.api.patch(`${LISTS}/${list.id}`).send({ closed: true }).expect(200);
  const held = await collect(offer.deeplink);
  await offer.patch('REVOKED').expect(200);
  expect(await verdicts(held)).toEqual([REVOKED]);

  const either = await createOffer(issuer, {
    status_lists: [list.statusRegistryUrl, spare.statusRegistryUrl],
  });
  expect((await collect(either.deeplink))[0].credential.claims.status.status_list.uri).toBe(
    spare.statusRegistryUrl,
  );
  await issuer.api.patch(`${LISTS}/${list.id}`).send({ closed: false }).expect(200);
  await offerOn(list);
});

test('entries are revoked by index or all at once, and a revoked one is never handed out', async () => {
  const list = await createStatusList(issuer, 1, 16);
  const [first, second] = [await issuedOn(list), await issuedOn(list)];
  for (const [body, cause] of [
    [{}, 'exactly one'],
    [{ indexes: [1], all: true }, 'exactly one'],
    [{ indexes: [0, 16] }, 'no index 16'],
    [{ indexes: [-1] }, 'indexes[0]'],
    [{ all: false }, 'all'],
  ])
    expectRefusal(await revokeIn(list, body), 400, 'invalid_request', cause);

  await revokeIn(list, { indexes: first.held.map(indexOf) }).expect(200);
  expect([await verdicts(first.held, second.held), await isClosed(list)]).toEqual([[REVOKED, null], false]);
  const open = await offerOn(list);
  await revokeIn(list, { all: true }).expect(200);
  expect(await open.phase()).toBe('REVOKED');
  expect(await publishedStatuses(list.statusRegistryUrl, [...Array(16).keys()])).toEqual(Array(16).fill(1));
  expectRefusal(await refusedOfferOn(list), 400, 'invalid_request', 'closed');
});
