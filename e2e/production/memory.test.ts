// The services run with their heap of 256 MB. The stack fails this file if one of them crashes or answers 500.
import { randomBytes, randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from '@jest/globals';
import { createKeySigner, generatePrivateKey } from '@svc-trust/crypto';
import {
  createOffer,
  dcql,
  eventually,
  OFFERS,
  PERSON,
  startVerification,
  tally,
  times,
  useStack,
  VERIFICATIONS,
} from '@svc-trust/testing';
import { collect, disclose, IssuanceSession, readOffer } from '@svc-trust/wallet';

const LONG_MS = 600_000;
const stack = useStack();
let issuer;
beforeAll(async () => {
  issuer = await stack.issuer();
});

const withPortrait = (bytes) => ({
  credential_subject_data: { ...PERSON, portrait: randomBytes(bytes * 0.75).toString('base64') },
});

async function inTurn(count, make) {
  const made = [];
  while (made.length < count) made.push(await make());
  return made;
}

/** The answer's status, or its length if that is 200. The test's own memory must not hold the answers either. */
async function download(url, options) {
  const answer = await fetch(url, options);
  let length = 0;
  for await (const chunk of answer.body) length += chunk.length;
  return answer.ok ? length : answer.status;
}

/** Each was served whole or shed, and some were served. */
function expectServedOrShed(outcomes, minLength) {
  const kinds = Object.keys(tally(outcomes.map((outcome) => (outcome > minLength ? 'served' : outcome))));
  expect(kinds.filter((kind) => kind !== '503')).toEqual(['served']);
}

test(
  '40 wallets collect a batch of 10 with a portrait of 700 kB, and one that is shed loses nothing',
  async () => {
    const wallets = await inTurn(40, async () => {
      const { deeplink } = await createOffer(issuer, withPortrait(700_000));
      const session = await IssuanceSession.start(await readOffer(deeplink), { dpop: false });
      const jwt = await session.proveKeys(
        await times(10, () => createKeySigner(generatePrivateKey('ES256'))),
      );
      const headers = { authorization: `Bearer ${session.accessToken}`, 'content-type': 'application/json' };
      const body = JSON.stringify({ credential_configuration_id: 'demo-id', proofs: { jwt } });
      return () => download(session.offer.metadata.credential_endpoint, { method: 'POST', headers, body });
    });
    const outcomes = await Promise.all(wallets.map((ask) => ask()));
    expectServedOrShed(outcomes, 9_000_000);
    for (const ask of wallets.filter((_, index) => outcomes[index] === 503))
      expect(await ask()).toBeGreaterThan(9_000_000);
  },
  LONG_MS,
);

test(
  '600 reads at once of results with a portrait of 500 kB',
  async () => {
    const verifier = await stack.verifier();
    const [held] = await collect((await createOffer(issuer, withPortrait(500_000))).deeplink);
    const ids = await inTurn(30, async () => {
      const { id, request, submit } = await startVerification(verifier, {
        accepted_issuer_dids: [issuer.identity.did],
        dcql_query: dcql(),
      });
      await submit({
        vp_token: { id: [await disclose(held, [['given_name'], ['portrait']], request)] },
      }).expect(200);
      return id;
    });
    const { url } = verifier.management;
    for (const query of ['', '?include=evidence&wait=5'])
      expectServedOrShed(
        await times(600, (index) => download(`${url}${VERIFICATIONS}/${ids[index % 30]}${query}`)),
        500_000,
      );
  },
  LONG_MS,
);

test(
  '300 offers with such portraits are read at once, and expire together',
  async () => {
    const offers = stack.db.collection('issuer_offers');
    const { id } = await createOffer(issuer, withPortrait(700_000));
    const { codeHash: _, ...stored } = await offers.findOne({ _id: id });
    const ids = await inTurn(
      300,
      async () => (await offers.insertOne({ ...stored, _id: randomUUID() })).insertedId,
    );
    const reads = await times(300, (index) => issuer.api.get(`${OFFERS}/${ids[index]}/status`));
    expect(
      Object.keys(tally(reads.map(({ status }) => status))).filter((status) => status !== '503'),
    ).toEqual(['200']);

    const copies = { _id: { $in: ids } };
    await offers.updateMany(copies, { $set: { expiresAt: new Date() } });
    await eventually(
      async () => expect(await offers.distinct('phase', copies)).toEqual(['EXPIRED']),
      120_000,
    );
  },
  LONG_MS,
);

test(
  'a trust list with 200 MB of statements is listed, by several callers at once',
  async () => {
    const trustList = await stack.trustList();
    const subject = issuer.identity.did;
    await trustList.api
      .post('/management/api/trust-statements')
      .send({ type: 'TrustStatementIssuanceV1', subject, claims: { canIssue: 'demo-id-v1' } })
      .expect(201);
    const statements = stack.db.collection('trust_statements');
    const large = {
      ...(await statements.findOne()),
      signed: JSON.stringify('a'.repeat(500_000)),
      revokedAt: new Date(),
    };
    await inTurn(400, () => statements.insertOne({ ...large, _id: randomUUID() }));

    const all = `${trustList.url}/api/v1/truststatements/${encodeURIComponent(subject)}?filter_active=false`;
    // Callers who hang up halfway must leave the memory to others.
    await inTurn(4, async () => (await fetch(all)).body.cancel());
    expectServedOrShed(await times(2, () => download(all)), 200_000_000);
    expectServedOrShed(
      await times(8, () => download(`${trustList.url}/management/api/trust-statements?size=100`)),
      49_000_000,
    );
  },
  LONG_MS,
);
