import { beforeAll, describe, expect, test } from '@jest/globals';
import { issuerClient, webhooksClient } from '@svc-trust/client';
import {
  createOffer,
  createStatusList,
  eventually,
  expectRefusal,
  offerOf,
  OFFERS,
  orderOf,
  publishedStatusesOf,
  refreshed,
  sessionFor,
  TcpProxy,
  useClaimsCallback,
  useMockServer,
  useStack,
} from '@svc-trust/testing';
import { collect } from '@svc-trust/wallet';

const stack = useStack();
const [business, callback] = [useMockServer(), useClaimsCallback()];
let issuer, client, registry, rabbitmq, list;

beforeAll(async () => {
  [registry, rabbitmq] = [
    await TcpProxy.to((await stack.registry()).url),
    await TcpProxy.to(stack.stores.AMQP_URL),
  ];
  const webhooks = webhooksClient(await stack.dispatcher());
  issuer = await stack.issuer({
    SVC_STATUS_REGISTRY_API_URL: registry.url,
    AMQP_URL: rabbitmq.url,
    ...callback.settings(),
  });
  client = issuerClient(issuer);
  list = (await createStatusList(issuer)).statusRegistryUrl;
  for (const [path, event_types] of [['/named', ['credential.expiring']], ['/unnamed']]) {
    business.routes.set(path, '');
    await webhooks.createEndpoint({ url: business.url + path, event_types });
  }
});

const inDays = (days) => new Date(Math.floor(Date.now() / 1000 + days * 86_400) * 1000);
const stored = ({ id }) => stack.db.collection('issuer_offers').findOne({ _id: id });
const set = ({ id }, fields) => stack.db.collection('issuer_offers').updateOne({ _id: id }, { $set: fields });
const erase = ({ id }) => issuer.api.delete(`${OFFERS}/${id}`);
const eventsAt = (path, { id }) =>
  business
    .requestsTo(path)
    .map(({ body }) => JSON.parse(body))
    .filter((event) => event.management_id === id);

async function issued(changes) {
  const offer = await createOffer(issuer, { status_lists: [list], ...changes });
  return { ...offer, held: await collect(offer.deeplink) };
}

describe('erasure', () => {
  test('is refused until the offer or credential has ended', async () => {
    const [open, valid, suspended] = [await createOffer(issuer), await issued(), await issued()];
    await suspended.patch('SUSPENDED').expect(200);
    expectRefusal(await erase(open), 409, 'conflict', 'cancel it first');
    for (const credential of [valid, suspended])
      expectRefusal(await erase(credential), 409, 'conflict', 'revoke it first');

    await open.patch('CANCELLED').expect(200);
    await valid.patch('REVOKED').expect(200);
    await set(suspended, { endsAt: new Date() });
    for (const ended of [open, valid, suspended]) {
      await erase(ended).expect(204);
      await erase(ended).expect(404);
      await eventually(async () => expect(await stored(ended)).toBeNull());
    }
    await (await issued()).patch('REVOKED').expect(200);
    expect(await publishedStatusesOf([...valid.held, ...suspended.held])).toEqual([1, 2]);
  });

  test('removes the person at once, and loses no revocation or event that is under way', async () => {
    const credential = await issued({ reference: 'leaver' });
    await Promise.all([registry.cut(), rabbitmq.cut()]);
    await credential.patch('REVOKED').expect(202);
    await erase(credential).expect(204);
    await issuer.api.get(`${OFFERS}/${credential.id}`).expect(404);
    expect((await client.listCredentials({ reference: 'leaver' })).content).toEqual([]);
    expect(Object.keys(await stored(credential)).sort()).toEqual([
      '_id',
      'announceAt',
      'erasedAt',
      'formatVersion',
      'outbox',
      'statusEntries',
      'unpublished',
    ]);

    await Promise.all([registry.restore(), rabbitmq.restore()]);
    await eventually(async () => expect(await stored(credential)).toBeNull());
    expect(await publishedStatusesOf(credential.held)).toEqual([1]);
    await eventually(() =>
      expect(eventsAt('/unnamed', credential).map(({ phase }) => phase)).toContain('REVOKED'),
    );
  });

  test('comes by itself after OFFER_RETENTION_DAYS, to what has ended that long ago', async () => {
    const [old, recent, undated, expired, lately, valid] = await Promise.all(
      Array.from({ length: 6 }, () => issued()),
    );
    for (const credential of [old, recent, undated]) await credential.patch('REVOKED').expect(200);
    await set(old, { closedAt: inDays(-11) });
    await set(expired, { endsAt: inDays(-11) });
    await set(lately, { endsAt: inDays(-9) });
    await set(valid, { createdAt: inDays(-900) });
    await stack.db.collection('issuer_offers').updateOne({ _id: undated.id }, { $unset: { closedAt: true } });
    await issuer.restart({ OFFER_RETENTION_DAYS: '10' });
    await eventually(async () => expect([await stored(old), await stored(expired)]).toEqual([null, null]));
    expect(await Promise.all([recent, undated, lately, valid].map(({ phase }) => phase()))).toEqual([
      'REVOKED',
      'REVOKED',
      'ISSUED',
      'ISSUED',
    ]);
    expect((await stored(undated)).closedAt).toBeInstanceOf(Date);
    await issuer.restart();
  });
});

describe('credential.expiring', () => {
  /** A later credential's notice shows that every replica has had its turn at the earlier ones. */
  async function afterAnotherRound() {
    const marker = await issued({ credential_valid_until: inDays(1) });
    await eventually(() => expect(eventsAt('/named', marker)).toHaveLength(1));
  }

  test('comes once, from two replicas and over a restart, and only to endpoints that name it', async () => {
    const replica = await stack.issuer({ EXTERNAL_URL: issuer.url }, issuer.identity);
    const end = inDays(29);
    const [soon, late, revoked] = [
      await issued({ credential_valid_until: end }),
      await issued({ credential_valid_until: inDays(31) }),
      await issued(),
    ];
    const uncollected = await createOffer(issuer, { credential_valid_until: end });
    await revoked.patch('REVOKED').expect(200);
    await set(revoked, { endsAt: end });
    await eventually(() => expect(eventsAt('/named', soon)).not.toEqual([]));
    await afterAnotherRound();
    await soon.patch('SUSPENDED').expect(200);
    await issuer.restart();
    await afterAnotherRound();
    await replica.stop();

    expect(eventsAt('/named', soon)).toEqual([
      {
        type: 'credential.expiring',
        timestamp: expect.any(String),
        management_id: soon.id,
        expires_at: end.toISOString(),
      },
    ]);
    expect([late, revoked, uncollected].flatMap((other) => eventsAt('/named', other))).toEqual([]);
    expect(new Set(eventsAt('/unnamed', soon).map(({ type }) => type))).toEqual(
      new Set(['credential.status_changed']),
    );
  });

  test('comes again for the later end of a renewal', async () => {
    const type = (days) => ({
      format: 'dc+sd-jwt',
      vct: 'pass',
      issuance: { renewable: true, validity_seconds: days * 86_400 },
    });
    await client.putCredentialType('pass', type(2));
    const offer = await offerOf(issuer, 'pass');
    const session = await sessionFor(offer);
    await (await orderOf(session, 'pass')).send();
    await eventually(() => expect(eventsAt('/named', offer)).toHaveLength(1));
    await client.putCredentialType('pass', type(20));
    await (await orderOf(await refreshed(session), 'pass')).send();
    await eventually(() =>
      expect(new Set(eventsAt('/named', offer).map((event) => event.expires_at)).size).toBe(2),
    );
  });
});
