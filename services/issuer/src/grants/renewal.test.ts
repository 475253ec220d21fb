import { beforeAll, expect, test } from '@jest/globals';
import { generatePrivateKey } from '@svc-trust/crypto';
import {
  createStatusList,
  eventually,
  NAMES,
  offerOf,
  OFFERS,
  orderOf,
  publishedStatusesOf,
  refreshed,
  refusal,
  sessionFor,
  statusOf,
  tally,
  times,
  useClaimsCallback,
  useStack,
} from '@svc-trust/testing';
import { collectAll } from '@svc-trust/wallet';

const PASS = { format: 'dc+sd-jwt', vct: 'demo-id-v1', issuance: { renewable: true, revocable: true } };
const [stack, callback] = [useStack(), useClaimsCallback()];
let issuer, replica;
beforeAll(async () => {
  issuer = await stack.certifiedIssuer(
    { ...callback.settings(), AUTOMATIC_STATUS_LIST_SIZE: '8' },
    { pass: PASS, plain: { ...PASS, issuance: { renewable: true } } },
  );
  replica = await issuer.replica();
}, 120_000);

const offers = () => stack.db.collection('issuer_offers');
const invalidGrant = (cause) => refusal(400, 'invalid_grant', cause);

async function issued(changes) {
  const offer = await offerOf(issuer, 'pass', changes);
  const session = await sessionFor(offer);
  return { ...offer, session, held: await collectAll(session) };
}

test('a renewal has new claims from the callback, and revoking the management id revokes all', async () => {
  const { id, session, held, patch } = await issued({ holder_subject: 'partner' });
  await expect(collectAll(session)).rejects.toMatchObject(
    refusal(400, 'credential_request_denied', 'refresh token'),
  );
  callback.answerWith(200, { credential_subject_data: { given_name: 'Renamed' } });
  const second = await refreshed(session);
  const renewed = [...(await collectAll(second, 5)), ...(await collectAll(await refreshed(second), 5))];
  expect(renewed.map(({ credential }) => credential.claims.given_name)).toEqual(Array(10).fill('Renamed'));
  expect(callback.asked()[0]).toEqual({
    reason: 'renewal',
    type: 'pass',
    management_id: id,
    id_token_claims: { iss: issuer.settings.OIDC_ISSUER_URL, sub: 'partner' },
  });
  expect(await offers().findOne({ _id: id })).not.toHaveProperty('claims');
  expect((await issuer.api.get(`${OFFERS}/${id}`)).body.issuances.map(({ count }) => count)).toEqual([
    1, 5, 5,
  ]);
  await patch('REVOKED', replica).expect(200);
  expect(tally(await publishedStatusesOf([...held, ...renewed]))).toEqual({ 1: 11 });
  expect(
    Object.keys(await offers().findOne({ _id: id })).filter((name) => /holder|renewal/.test(name)),
  ).toEqual([]);
});

test('a refresh token needs its key, works once, and ends the access token before it', async () => {
  const { session } = await issued();
  for (const thief of [{ walletKey: generatePrivateKey('ES256') }, { dpop: false }])
    await expect(refreshed(session, thief)).rejects.toMatchObject(invalidGrant('bound to the key'));
  const outcomes = await Promise.allSettled(Array.from({ length: 6 }, () => refreshed(session)));
  expect(tally(outcomes.map(({ reason }) => reason?.code ?? 'token'))).toEqual({
    token: 1,
    invalid_grant: 5,
  });
  await expect(collectAll(session)).rejects.toMatchObject(refusal(401, 'invalid_token'));
});

test('there is none without a key, or for a type that is not renewable', async () => {
  expect((await sessionFor(await offerOf(issuer, 'pass'), { dpop: false })).refreshToken).toBeUndefined();
  expect((await sessionFor(await offerOf(issuer, 'demo-pid'))).refreshToken).toBeUndefined();
});

test('it rests while the credential is suspended, and ends with a revocation, also one by index, or with its time', async () => {
  const [{ session, patch }, byIndex, old] = await times(3, () => issued());
  const early = await refreshed(session);
  await patch('SUSPENDED').expect(200);
  await expect(refreshed(early)).rejects.toMatchObject(invalidGrant('suspended'));
  await expect(collectAll(early)).rejects.toMatchObject(
    refusal(400, 'credential_request_denied', 'SUSPENDED'),
  );
  await patch('ISSUED').expect(200);
  const late = await refreshed(early);
  await patch('REVOKED').expect(200);
  await expect(refreshed(late)).rejects.toMatchObject(invalidGrant('revoked'));

  const { uri, idx } = statusOf(byIndex.held[0]);
  const pending = await refreshed(byIndex.session);
  await issuer.api
    .post(`/management/api/status-list/${uri.slice(-36)}/revocations`)
    .send({ indexes: [idx] })
    .expect(200);
  await expect(refreshed(pending)).rejects.toMatchObject(invalidGrant('credential is revoked'));
  await expect(collectAll(pending)).rejects.toMatchObject(
    refusal(400, 'credential_request_denied', 'revoked'),
  );

  await offers().updateOne({ _id: old.id }, { $set: { 'renewal.expiresAt': new Date() } });
  await expect(refreshed(old.session)).rejects.toMatchObject(invalidGrant('expired'));
  await eventually(async () => expect(await offers().findOne({ _id: old.id })).not.toHaveProperty('renewal'));
});

test('a revocation while the callback is being asked stops the renewal', async () => {
  const { session, patch } = await issued();
  callback.answerWith(async (_, res) => {
    await patch('REVOKED', replica).expect(200);
    res.end(JSON.stringify({ credential_subject_data: NAMES }));
  });
  await expect(collectAll(await refreshed(session))).rejects.toMatchObject(
    refusal(400, 'credential_request_denied', /revoked/i),
  );
});

test('a revocation that races a renewal leaves no valid credential once it is answered', async () => {
  for (let round = 0; round < 12; round++) {
    const { session, patch, held } = await issued();
    const order = await orderOf(await refreshed(session), 'pass', 3);
    let revocation;
    callback.answerWith((_, res) => {
      res.end(JSON.stringify({ credential_subject_data: NAMES }));
      revocation = new Promise((resolve) => setTimeout(resolve, 4 * round)).then(() =>
        patch('REVOKED', replica).expect(200),
      );
    });
    const renewed = await order.send().catch((error) => expect(error.code).toBe('credential_request_denied'));
    await revocation;
    expect(Object.keys(tally(await publishedStatusesOf([...held, ...(renewed ?? [])])))).toEqual(['1']);
  }
});

test('a renewal may be deferred, and asked for anew', async () => {
  const { session, phase } = await issued();
  callback.answerWith(202, '');
  const renewing = await refreshed(session);
  const [lost, order] = [await orderOf(renewing, 'pass'), await orderOf(renewing, 'pass')];
  const [first, second] = [await lost.send(), await order.send()];
  expect(await phase()).toBe('ISSUED');
  callback.reset();
  await expect(lost.poll(first)).rejects.toMatchObject(refusal(400, 'invalid_transaction_id'));
  expect(await order.poll(second)).toHaveLength(1);
});

test("it takes the offer's own list while that has room, and stays revocable after", async () => {
  const { statusRegistryUrl: url } = await createStatusList(issuer, 2, 2);
  const { session, patch } = await issued({ status_lists: [url] });
  const second = await refreshed(session);
  const renewed = [...(await collectAll(second, 3)), ...(await collectAll(await refreshed(second)))];
  expect(renewed.map((held) => statusOf(held).uri === url)).toEqual([true, false]);
  await patch('REVOKED').expect(200);
  expect(await publishedStatusesOf(renewed)).toEqual([1, 1]);
});

test("it keeps the lists of the callback's earlier answer", async () => {
  const status_lists = [(await createStatusList(issuer, 2)).statusRegistryUrl];
  callback.answerWith(200, { credential_subject_data: NAMES, status_lists });
  const session = await sessionFor({ issuer, types: ['plain'] });
  await collectAll(session);
  callback.reset();
  const renewed = await collectAll(await refreshed(session));
  await issuer.api
    .patch(`${OFFERS}/${callback.asked()[0].management_id}/status?credentialStatus=REVOKED`)
    .expect(200);
  expect(await publishedStatusesOf(renewed)).toEqual([1]);
});

test('a wallet whose batches keep failing gets a single credential, and so cannot empty a list', async () => {
  const { id, session } = await issued();
  await offers().updateOne({ _id: id }, { $set: { batchAttempts: 10 } });
  const second = await refreshed(session);
  expect(await collectAll(second, 5)).toHaveLength(5);
  await offers().updateOne({ _id: id }, { $inc: { batchAttempts: 1 } });
  expect(await collectAll(await refreshed(second), 5)).toHaveLength(1);
});

test('after a restore, revoking reaches the renewals that the backup lacks', async () => {
  const { id, session, patch } = await issued();
  const backup = await offers().findOne({ _id: id });
  const renewed = await collectAll(await refreshed(session), 10);
  await offers().replaceOne({ _id: id }, backup);
  await patch('REVOKED').expect(200);
  expect(tally(await publishedStatusesOf(renewed))).toEqual({ 1: 10 });
});
