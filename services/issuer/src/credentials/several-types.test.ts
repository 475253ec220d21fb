import { beforeAll, expect, test } from '@jest/globals';
import { parseJwt } from '@svc-trust/crypto';
import {
  createOffer,
  createStatusList,
  eventually,
  expectRefusal,
  newSigner,
  offerBody,
  OFFERS,
  PERSON,
  publishedStatuses,
  scratchFile,
  tally,
  times,
  useStack,
} from '@svc-trust/testing';
import { IssuanceSession, readOffer } from '@svc-trust/wallet';

const IDS = ['a', 'b', 'c'];
const stack = useStack();
let issuer, list;
beforeAll(async () => {
  const types = Object.fromEntries(IDS.map((id) => [id, { format: 'dc+sd-jwt', vct: id }]));
  const file = { batch_credential_issuance: { batch_size: 5 }, credential_configurations_supported: types };
  issuer = await stack.issuer({ METADATA_CONFIG_FILE: scratchFile(file) });
  list = (await createStatusList(issuer)).statusRegistryUrl;
});

const offers = () => stack.db.collection('issuer_offers');
const payloadsOf = ({ credentials }) =>
  credentials.map(({ credential }) => parseJwt(credential.split('~')[0], 'it').payload);
const indexesOf = (...answers) => answers.flatMap(payloadsOf).map(({ status }) => status.status_list.idx);

async function redeemed(changes) {
  const offer = await createOffer(issuer, {
    metadata_credential_supported_id: IDS,
    status_lists: [list],
    ...changes,
  });
  const session = await IssuanceSession.start(await readOffer(offer.deeplink), { dpop: false });
  const { metadata } = session.offer;
  return {
    ...offer,
    ask: async (id, count = 1) =>
      session.request(metadata.credential_endpoint, {
        credential_configuration_id: id,
        proofs: { jwt: await session.proveKeys(await times(count, () => newSigner())) },
      }),
    poll: ({ transaction_id }) => session.request(metadata.deferred_credential_endpoint, { transaction_id }),
    notify: ({ notification_id }) =>
      session.request(metadata.notification_endpoint, { notification_id, event: 'credential_accepted' }),
    stored: () => offers().findOne({ _id: offer.id }),
    read: async () => (await issuer.api.get(`${OFFERS}/${offer.id}`)).body,
  };
}

test('each type is collected once, the claims are kept until the last, and all are revoked together', async () => {
  const offer = await redeemed();
  const first = await offer.ask('b', 3);
  expect([await offer.phase(), (await offer.stored()).claims]).toEqual(['ISSUED', expect.any(String)]);
  await expect(offer.ask('b')).rejects.toThrow('"b" has been collected already');
  const answers = [first, await offer.ask('c'), await offer.ask('a', 2)];
  expect(
    answers
      .flatMap(payloadsOf)
      .map(({ vct }) => vct)
      .join(''),
  ).toBe('bbbcaa');
  expect(answers.map(({ c_nonce }) => typeof c_nonce)).toEqual(['string', 'string', 'undefined']);
  expect(Object.keys(await offer.stored()).filter((name) => /claims|codeHash/.test(name))).toEqual([]);
  for (const answer of answers) await offer.notify(answer);

  const indexes = indexesOf(...answers);
  expect(new Set(indexes).size).toBe(6);
  expect(await offer.read()).toMatchObject({
    issued: { credential_configuration_id: 'b', count: 3 },
    issuances: [{ count: 3 }, { count: 1 }, { credential_configuration_id: 'a', count: 2 }],
    status_list: { indexes },
  });
  await offer.patch('REVOKED').expect(200);
  expect(await publishedStatuses(list, indexes)).toEqual(Array(6).fill(1));
});

test('types that are asked for at once get whole batches and entries of their own', async () => {
  await times(5, async () => {
    const offer = await redeemed();
    const indexes = indexesOf(...(await Promise.all(IDS.map((id) => offer.ask(id, 4)))));
    expect(new Set(indexes).size).toBe(12);
    expect((await offer.read()).status_list.indexes.toSorted()).toEqual(indexes.toSorted());
  });
});

test('of many requests for each type, one each wins', async () => {
  const offer = await redeemed();
  const outcomes = await times(18, (index) =>
    offer.ask(IDS[index % 3]).then(
      (answer) => payloadsOf(answer)[0].vct,
      ({ code }) => code,
    ),
  );
  expect(tally(outcomes)).toEqual({ a: 1, b: 1, c: 1, credential_request_denied: 15 });
});

test('whatever leaves while a revocation runs is revoked', async () => {
  await times(10, async () => {
    const offer = await redeemed();
    const first = await offer.ask('a');
    const racing = ['b', 'c'].map((id) => offer.ask(id, 2).catch(() => []));
    await Promise.race(racing);
    await offer.patch('REVOKED').expect(200);
    const indexes = indexesOf(first, ...(await Promise.all(racing)).flat());
    expect(await publishedStatuses(list, indexes)).toEqual(indexes.map(() => 1));
  });
});

test('a change of status ends the collecting for good', async () => {
  const offer = await redeemed();
  await offer.ask('a');
  for (const status of ['SUSPENDED', 'ISSUED']) await offer.patch(status).expect(200);
  expect(await offer.stored()).not.toHaveProperty('claims');
  await expect(offer.ask('b')).rejects.toThrow('its status changed');
});

test('the claims of types that nobody collects are erased when the token ends', async () => {
  const offer = await redeemed();
  await offer.ask('a');
  const { claimsKeptUntil, access } = await offer.stored();
  expect(claimsKeptUntil).toEqual(access.expiresAt);
  await offers().updateOne({ _id: offer.id }, { $set: { claimsKeptUntil: new Date() } });
  await expect(offer.ask('b')).rejects.toThrow('its time is up');
  await eventually(async () => expect(await offer.stored()).not.toHaveProperty('claims'));
  expect(await offer.phase()).toBe('ISSUED');
});

test('a list that runs out makes a batch smaller, but leaves every type its entry, and an offer needs one for each', async () => {
  const status_lists = [(await createStatusList(issuer, 2, 5)).statusRegistryUrl];
  const offer = await redeemed({ status_lists });
  const second = await issuer.api
    .post(OFFERS)
    .send(offerBody({ metadata_credential_supported_id: IDS, status_lists }));
  expectRefusal(second, 400, 'invalid_request', 'fewer than the 3 entries');
  const answers = [await offer.ask('a', 5), await offer.ask('b', 5), await offer.ask('c', 5)];
  expect(answers.map(({ credentials }) => credentials.length)).toEqual([3, 1, 1]);
  expect(indexesOf(...answers).toSorted()).toEqual([0, 1, 2, 3, 4]);
});

test('an offer that was stored with one entry for all its types takes the others at collection', async () => {
  const offer = await redeemed();
  await offers().updateOne(
    { _id: offer.id },
    { $push: { 'statusEntries.indexes': { $each: [], $slice: 1 } } },
  );
  expect(new Set(indexesOf(await offer.ask('a'), await offer.ask('b', 2), await offer.ask('c'))).size).toBe(
    4,
  );
});

test('each type of a deferred offer has a transaction of its own, and one asked for late comes at once', async () => {
  const offer = await redeemed({
    credential_metadata: { deferred: true },
    credential_subject_data: undefined,
  });
  const [a, b] = await Promise.all([offer.ask('a'), offer.ask('b', 2)]);
  await expect(offer.ask('b')).rejects.toThrow('has a transaction_id');
  expect(await offer.poll(b)).toMatchObject({ transaction_id: b.transaction_id });
  await issuer.api.patch(`${OFFERS}/${offer.id}`).send(PERSON).expect(200);
  const answers = [await offer.poll(b), await offer.ask('c')];
  await expect(offer.poll(b)).rejects.toMatchObject({ code: 'invalid_transaction_id' });
  answers.push(await offer.poll(a));
  expect(
    answers
      .flatMap(payloadsOf)
      .map(({ vct }) => vct)
      .join(''),
  ).toBe('bbca');
  expect(await offer.stored()).not.toHaveProperty('deferral');
});

test("deferred_offer_validity_seconds counts from the wallet's request", async () => {
  const changes = {
    credential_metadata: { deferred: true },
    offer_validity_seconds: 100,
    deferred_offer_validity_seconds: 9000,
  };
  const offer = await redeemed(changes);
  const secondsLeft = async () => (new Date((await offer.read()).offer_expires_at) - Date.now()) / 1000;
  expect(await secondsLeft()).toBeLessThanOrEqual(100);
  await offer.ask('a');
  expect(await secondsLeft()).toBeGreaterThan(8000);
  const { access, expiresAt } = await offer.stored();
  expect(access.expiresAt).toEqual(expiresAt);
});
