import { createPrivateKey } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import {
  issuerClient,
  operatorClient,
  trustListClient,
  verifierClient,
  verifyWebhook,
} from '@svc-trust/client';
import {
  dcql,
  eventually,
  offerBody,
  PortalVisitor,
  publishedStatuses,
  scratchDirectory,
  scratchFile,
  testRun,
  useScripts,
} from '@svc-trust/testing';
import { collect, hold, present, readRequest } from '@svc-trust/wallet';
import { BSON, MongoClient } from 'mongodb';
import supertest from 'supertest';
import { FOLDER, PERSON, RECEIVER_PORT, RELEASES } from './recordings';

const script = useScripts();
const holding = (credentials) => credentials.map(({ token, key }) => hold(token, [createPrivateKey(key)]));
const indexesOf = (held) => held.map(({ credential }) => credential.claims.status.status_list.idx);

/** Every stored date moves forward, as if the upgrade came right after the recording. */
async function restore({ databases, recordedAt }) {
  const shift = Date.now() - recordedAt;
  const moved = (value) => {
    if (value instanceof Date) return new Date(value.getTime() + shift);
    if (Array.isArray(value)) return value.map(moved);
    const isPlain = value && typeof value === 'object' && !value._bsontype;
    return isPlain
      ? Object.fromEntries(Object.entries(value).map(([name, member]) => [name, moved(member)]))
      : value;
  };
  const client = new MongoClient(testRun().stores.MONGODB_URL);
  for (const [database, collections] of Object.entries(databases)) {
    for (const [name, { indexes, documents }] of Object.entries(collections)) {
      const collection = client.db(database).collection(name);
      await collection.insertMany(documents.map(moved));
      if (indexes.length > 0) await collection.createIndexes(indexes);
    }
  }
  await client.close();
}

describe.each(RELEASES)('npm start, on the data that the release %s wrote,', (release) => {
  const recording = BSON.EJSON.parse(readFileSync(`${FOLDER}/${release}/data.json`, 'utf8'));
  const { held, state } = recording;
  const home = scratchDirectory('stack-');
  const events = [];
  const receiver = createServer(async (req, res) => {
    events.push(verifyWebhook(await text(req), req.headers, held.webhookSecret));
    res.end();
  });
  let launcher, stack, issuer, verifier;

  beforeAll(async () => {
    await restore(recording);
    writeFileSync(join(home, 'state.json'), JSON.stringify(state));
    await once(receiver.listen(RECEIVER_PORT, '127.0.0.1'), 'listening');
    launcher = script('start', home, {
      ...testRun().stores,
      METADATA_CONFIG_FILE: scratchFile(recording.metadata),
    });
    stack = await launcher.ready();
    [issuer, verifier] = [
      issuerClient({ url: stack.urls.issuer }),
      verifierClient({ url: stack.urls.verifierManagement }),
    ];
  }, 240_000);
  afterAll(async () => {
    await launcher.signal('SIGTERM');
    receiver.close().closeAllConnections();
    await script('reset', home, testRun().stores).ended;
  });

  async function verdictOn(credentials) {
    const { id, verification_deeplink: deeplink } = await verifier.createVerification({
      trust_anchors: [{ did: stack.trustAnchorDid, trust_registry_uri: stack.urls.trustList }],
      dcql_query: dcql(),
    });
    await present(await readRequest(deeplink), credentials).catch(() => undefined);
    const { state: verdict, wallet_response: response } = await verifier.getVerification(id);
    return response?.error_code ?? verdict;
  }

  test('has records in every collection, and none of their personal data in the clear', () => {
    const collections = Object.values(recording.databases).flatMap((database) => Object.entries(database));
    expect(collections.length).toBeGreaterThanOrEqual(20);
    expect(collections.filter(([, { documents }]) => documents.length === 0)).toEqual([]);
    expect(JSON.stringify(recording.databases)).not.toContain(PERSON.given_name);
  });

  test('keeps its identities, and runs the trust loop', () => {
    expect([stack.issuerDid, stack.verifierDid, stack.trustAnchorDid]).toEqual(
      Object.values(state.identities).map(({ did }) => did),
    );
    expect(launcher.output).toContain('The trust loop is complete');
  });

  test('delivers the webhook that was pending, and the event that was in the outbox', async () => {
    await eventually(() =>
      expect(events).toEqual(
        expect.arrayContaining([
          expect.objectContaining({ management_id: held.cancelledId, status: 'CANCELLED' }),
          expect.objectContaining({ management_id: held.unpublished.id, status: 'REVOKED' }),
        ]),
      ),
    );
  });

  test('lists its credentials, by status and by their end too', async () => {
    const stored = Object.values(recording.databases).flatMap(
      (database) => database.issuer_offers?.documents ?? [],
    );
    const listed = async (filter) =>
      (await issuer.listCredentials({ ...filter, size: 200 })).content.map(({ id }) => id);
    const idsOf = (offers) => offers.map(({ _id }) => _id).sort();
    expect(await listed()).toEqual(expect.arrayContaining(idsOf(stored)));
    expect(await listed({ status: 'SUSPENDED' })).toEqual([held.suspended.id]);
    expect(
      (await listed({ expires_before: '9000-01-01' })).filter((id) => idsOf(stored).includes(id)).sort(),
    ).toEqual(idsOf(stored.filter(({ validUntil }) => validUntil)));
  });

  test('publishes the revocation that was waiting, and changes the status of earlier credentials', async () => {
    const [valid, suspended, unpublished] = ['valid', 'suspended', 'unpublished'].map((name) =>
      holding(held[name].credentials),
    );
    await eventually(async () =>
      expect(await publishedStatuses(held.listUrl, indexesOf(unpublished))).toEqual([1]),
    );
    expect([await verdictOn(valid), await verdictOn(suspended)]).toEqual(['SUCCESS', 'credential_suspended']);
    await issuer.changeStatus(held.suspended.id, { credentialStatus: 'ISSUED' });
    await issuer.changeStatus(held.valid.id, { credentialStatus: 'REVOKED' });
    expect(await verdictOn(suspended)).toBe('SUCCESS');
    expect(await publishedStatuses(held.listUrl, indexesOf(valid))).toEqual([1, 1, 1]);
  });

  test('gives out its open offers, with their claims and with entries of their own', async () => {
    const collected = [
      ...(await collect(held.open.offer_deeplink, { txCode: held.open.tx_code })),
      ...(await collect(held.twoTypes.offer_deeplink, { count: 2 })),
    ];
    expect(collected.map(({ credential }) => credential.claims)).toMatchObject(Array(5).fill(PERSON));
    const earlier = ['valid', 'suspended', 'unpublished'].flatMap((name) => holding(held[name].credentials));
    expect(new Set(indexesOf([...collected, ...earlier])).size).toBe(10);
    const retry = offerBody({ credential_subject_data: PERSON });
    expect(await issuer.createOffer(retry, { headers: { 'idempotency-key': 'recorded' } })).toEqual({
      ...held.idempotent,
      offer_id: held.idempotent.management_id,
    });
  });

  test('finishes a deferred issuance with the token that the wallet has', async () => {
    const { id, accessToken, transactionId, key } = held.deferred;
    await issuer.changeStatus(id, { credentialStatus: 'READY' });
    const { body } = await supertest(stack.urls.issuer)
      .post('/oid4vci/api/deferred_credential')
      .auth(accessToken, { type: 'bearer' })
      .send({ transaction_id: transactionId });
    expect(await verdictOn(holding([{ token: body.credentials[0].credential, key }]))).toBe('SUCCESS');
  });

  test('shows an earlier result, and takes the encrypted answer to an open verification', async () => {
    const result = {
      state: 'SUCCESS',
      wallet_response: { credential_subject_data: { id: [{ given_name: PERSON.given_name }] } },
    };
    expect(await verifier.getVerification(held.answeredId, { include: 'evidence' })).toMatchObject({
      ...result,
      evidence: { vp_token: { id: [expect.stringContaining('~')] } },
    });
    const { offer_deeplink: deeplink } = await issuer.createOffer(
      offerBody({ credential_subject_data: PERSON }),
    );
    await present(
      await readRequest(held.pending.deeplink, { allowInsecureLoopback: true }),
      await collect(deeplink),
    );
    expect(await verifier.getVerification(held.pending.id)).toMatchObject(result);
  });

  test('serves and revokes an earlier trust statement', async () => {
    const trustList = trustListClient({ url: stack.urls.trustList });
    expect(await trustList.getStatement(held.statement.id)).toEqual({
      ...held.statement,
      created_at: expect.any(String),
    });
    expect(await trustList.revokeStatement(held.statement.id)).toMatchObject({
      active: false,
      published: true,
    });
  });

  test("keeps a partner's session, request, invitation, tokens and audit trail", async () => {
    const { partnerId, cookies, invitation, application, refreshToken } = held.portal;
    const member = Object.assign(new PortalVisitor(stack.urls.portal), { cookies: new Map(cookies) });
    expect((await member.get(`/partners/${partnerId}/trust`)).text).toContain('Waiting for the operator');
    const colleague = await PortalVisitor.signedIn(stack.urls.portal, 'colleague');
    await colleague.post('/join', { code: invitation });
    expect((await colleague.get(`/partners/${partnerId}`)).text).toContain('Recorded Club');
    await supertest(stack.urls.registry)
      .post('/oauth/token')
      .auth(application.customer_key, application.customer_secret)
      .type('form')
      .send({ grant_type: 'refresh_token', refresh_token: refreshToken })
      .expect(200);
    const operator = operatorClient({ url: stack.urls.registry, apiKey: stack.operatorToken });
    expect((await operator.listAuditRecords({ partner_id: partnerId })).content.length).toBeGreaterThan(2);
  });
});
