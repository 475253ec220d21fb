import { randomUUID } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { directAccess } from '@svc-trust/client';
import { StatusList } from '@svc-trust/credentials';
import {
  createKeySigner,
  createProof,
  encodeEd25519Multikey,
  parsePrivateKey,
  signJwt,
} from '@svc-trust/crypto';
import { appendEntry, createLog, fetchLogState, TDW, WEBVH } from '@svc-trust/did';
import {
  expectRefusal,
  newSigner,
  nowSec,
  OPERATOR_TOKEN,
  SAVED_FORMS,
  stateOf,
  tally,
  times,
  useStack,
} from '@svc-trust/testing';

const stack = useStack();
let registry, replica, partner;
beforeAll(async () => {
  registry = await stack.registry();
  [replica, partner] = await Promise.all([
    stack.startRegistry({ EXTERNAL_URL: registry.url }),
    stack.onboard(),
  ]);
});

async function newEntry(api, owner = partner) {
  const path = `/api/v1/${api}/business-entities/${owner.partnerId}/${api === 'status' ? 'status-list' : 'identifier'}-entries/`;
  const authorization = `Bearer ${owner.application.access_token}`;
  const { body, headers } = await registry.api
    .post(path)
    .set({ authorization })
    .expect(api === 'status' ? 200 : 201);
  const publicPath = new URL(body.statusRegistryUrl ?? `${body.identifier_registry_url}/did.jsonl`).pathname;
  const type = api === 'status' ? 'application/statuslist+jwt' : 'application/jsonl+json';
  return {
    ...body,
    etag: headers.etag,
    put: (content, { via = registry, file = '', ...more } = {}) =>
      via.api
        .put(path + body.id + file)
        .set({ authorization, 'content-type': type, ...more })
        .serialize((raw) => raw)
        .send(content),
    read: async (via = registry, given = {}) => {
      const answer = await fetch(via.url + publicPath, { headers: given });
      return {
        status: answer.status,
        headers: Object.fromEntries(answer.headers),
        text: await answer.text(),
      };
    },
  };
}

describe('DID logs', () => {
  const signer = newSigner('EdDSA');
  const now = new Date(Date.now() - 60_000);
  const firstLine = async ({ identifier_registry_url: url }, method = TDW, parameters = {}) =>
    `${(await createLog({ url, method, keys: { authentication: [], assertionMethod: [{ name: 'key', key: newSigner().publicKey }] }, signer, parameters, now })).line}\n`;
  const extended = async (log, parameters = {}, change = (document) => document) =>
    `${log}${await appendEntry(stateOf(log), { parameters, document: change(stateOf(log).document), signer, now })}\n`;

  test.each([TDW, WEBVH])('a %s log is published, extended, sent again and deactivated', async (method) => {
    const entry = await newEntry('identifier');
    expect(entry.identifier_registry_url).toBe(`${registry.url}/api/v1/did/${entry.id}`);
    expect((await entry.read()).status).toBe(404);
    const log = await firstLine(entry, method);
    await entry
      .put(log)
      .expect(200, 'OK')
      .expect('content-type', /^text\/plain/);
    const longer = await extended(log);
    const { etag } = (await entry.put(longer).expect(200)).headers;
    await entry.put(longer).expect(200).expect('etag', etag);
    expect(await entry.read(replica, { accept: 'text/html' })).toMatchObject({
      text: longer,
      headers: { etag, 'content-type': 'application/jsonl+json' },
    });
    await entry
      .put(await extended(longer, { deactivated: true, updateKeys: [] }, ({ id }) => ({ id })))
      .expect(200);
    expect(await fetchLogState(stateOf(log).did, directAccess(true))).toMatchObject({
      deactivated: true,
      entryCount: 3,
    });
  });

  test.each(Object.entries(SAVED_FORMS))('a log saved %s is stored as the clean one', async (_, save) => {
    const entry = await newEntry('identifier');
    const log = await extended(await firstLine(entry));
    await entry.put(save(log), { 'content-type': 'text/plain; charset=utf-8' }).expect(200);
    expect((await entry.read()).text).toBe(log);
  });

  test('history cannot be shortened or rewritten, but may be spaced anew', async () => {
    const entry = await newEntry('identifier');
    const log = await firstLine(entry);
    const longer = await extended(log);
    await entry.put(longer, { 'content-type': 'application/x-ndjson' }).expect(200);
    expectRefusal(await entry.put(log), 409, 'conflict', 'entry 2');
    expectRefusal(await entry.put(await firstLine(entry)), 409, 'conflict', 'entry 1');
    await entry.put(longer.replaceAll('","', '", "'), { 'content-type': 'application/jsonl' }).expect(200);
    expect((await entry.read()).text).toBe(longer);
  });

  test('of two concurrent second entries, exactly one wins', async () => {
    await times(5, async () => {
      const entry = await newEntry('identifier');
      const log = await firstLine(entry);
      await entry.put(log).expect(200);
      const rivals = await times(2, (ttl) => extended(log, { ttl }));
      const answers = await Promise.all([entry.put(rivals[0]), entry.put(rivals[1], { via: replica })]);
      expect(tally(answers.map(({ status }) => status))).toEqual({ 200: 1, 409: 1 });
      expect((await entry.read()).text).toBe(rivals[answers.findIndex(({ ok }) => ok)]);
    });
  });

  const withKey = (change) => (document) => ({
    ...document,
    verificationMethod: [change(document.verificationMethod[0])],
  });
  test.each([
    [
      'is edited',
      (log) => log.replace('"portable":false', '"portable":true'),
      'entry 1 of the DID log breaks the rule "scid"',
    ],
    ['is pretty-printed', (log) => JSON.stringify(JSON.parse(log), undefined, 2), 'pretty-printed'],
    ['is wrapped in a string', (log) => JSON.stringify(log), 'wrapped in a JSON string'],
    ['is wrapped in an array', (log) => `[${log.trim()}]`, 'wrapped in a JSON array'],
    ['is empty', () => '\n', 'empty'],
    [
      'is for another entry',
      async () => firstLine(await newEntry('identifier')),
      'does not point at this entry',
    ],
    [
      'is for another registry',
      (_, { id }) => firstLine({ identifier_registry_url: `https://h.example/api/v1/did/${id}` }),
      'does not point at this entry',
    ],
    [
      'holds a private key',
      (log) =>
        extended(
          log,
          {},
          withKey((key) => ({ ...key, publicKeyJwk: { ...key.publicKeyJwk, d: 'x' } })),
        ),
      'private key',
    ],
    [
      "holds another DID's key",
      (log) =>
        extended(
          log,
          {},
          withKey((key) => ({ ...key, controller: partner.did })),
        ),
      'another DID',
    ],
  ])('a log that %s is refused', async (_, spoil, cause) => {
    const entry = await newEntry('identifier');
    expectRefusal(await entry.put(await spoil(await firstLine(entry), entry)), 400, 'invalid_request', cause);
    expect((await entry.read()).status).toBe(404);
  });

  test('a log over 1 MiB is refused', async () => {
    expectRefusal(
      await (await newEntry('identifier')).put('x'.repeat(2 ** 20 + 1)),
      413,
      'payload_too_large',
      'the DID log',
    );
  });

  test('a witnessed log needs its approvals first, and they cannot be taken away', async () => {
    const [entry, witness] = [await newEntry('identifier'), newSigner('EdDSA')];
    const key = encodeEd25519Multikey(witness.publicKey);
    const log = await firstLine(entry, WEBVH, {
      witness: { threshold: 1, witnesses: [{ id: `did:key:${key}` }] },
    });
    expectRefusal(await entry.put(log), 400, 'invalid_request', '"witness"');

    const { versionId, did } = stateOf(log);
    const proof = await createProof(
      { versionId },
      { verificationMethod: `did:key:${key}#${key}`, proofPurpose: 'assertionMethod' },
      witness,
    );
    const putWitnesses = (file) =>
      entry.put(JSON.stringify(file), { file: '/did-witness.json', 'content-type': 'application/json' });
    await putWitnesses([{ versionId, proof: [proof] }]).expect(200);
    await entry.put(log).expect(200);
    expectRefusal(await putWitnesses([]), 400, 'invalid_request', '"witness"');
    expect(await fetchLogState(did, directAccess(true))).toMatchObject({ versionId });
  });
});

describe('status lists', () => {
  const sign = (entry, { header, payload, owner = partner, key = owner.keys.assertion } = {}) =>
    signJwt(
      { typ: 'statuslist+jwt', kid: `${owner.did}#assert-key-01`, ...header },
      {
        sub: entry.statusRegistryUrl,
        iat: nowSec(),
        status_list: StatusList.empty(2, 100).encode(),
        ...payload,
      },
      createKeySigner(parsePrivateKey(key)),
    );

  test('every replica serves an upload at once, with ETag and 304', async () => {
    const entry = await newEntry('status');
    expect(entry.statusRegistryUrl).toBe(`${registry.url}/api/v1/statuslist/${entry.id}.jwt`);
    let former = entry.etag;
    for (let round = 0; round < 3; round++) {
      const token = await sign(entry);
      const { etag } = (await entry.put(`${token}\r\n`, { 'if-match': former }).expect(200, 'OK')).headers;
      expect(await entry.read(replica, { 'if-none-match': former })).toMatchObject({
        status: 200,
        text: token,
        headers: { etag, 'content-type': 'application/statuslist+jwt' },
      });
      expect(await entry.read(replica, { 'if-none-match': `"other", W/${etag}` })).toMatchObject({
        status: 304,
        text: '',
        headers: { etag },
      });
      former = etag;
    }
    expectRefusal(await registry.api.get(`/api/v1/statuslist/${randomUUID()}.jwt`), 404, 'not_found');
  });

  test('a 304 reads an index and no document', async () => {
    const entry = await newEntry('status');
    const { etag } = (await entry.put(await sign(entry))).headers;
    await stack.db.command({ profile: 2 });
    expect((await entry.read(replica, { 'if-none-match': etag })).status).toBe(304);
    await stack.db.command({ profile: 0 });
    const reads = await stack.db
      .collection('system.profile')
      .find({ ns: /registry_status_lists/ })
      .toArray();
    expect(reads).toMatchObject([{ keysExamined: 1, docsExamined: 0 }]);
  });

  test('a replay or a delayed upload cannot replace a later list', async () => {
    const entry = await newEntry('status');
    const iat = nowSec();
    const [older, delayed, latest] = await Promise.all(
      [iat - 1, iat, iat].map((time) => sign(entry, { payload: { iat: time } })),
    );
    const { etag } = (await entry.put(older).expect(200)).headers;
    await entry.put(latest, { 'if-match': etag }).expect(200);
    expectRefusal(await entry.put(older), 409, 'conflict', 'older');
    expectRefusal(await entry.put(delayed, { 'if-match': etag }), 412, 'precondition_failed', 'If-Match');
    expect((await entry.read()).text).toBe(latest);
  });

  const bomb = deflateSync(Buffer.alloc(2 ** 20 + 1)).toString('base64url');
  test.each([
    ['another typ', () => ({ header: { typ: 'JWT' } }), 'typ'],
    ['another sub', () => ({ payload: { sub: 'https://h.example/1' } }), 'sub'],
    ['no iat', () => ({ payload: { iat: undefined } }), 'iat'],
    ['an iat in milliseconds', () => ({ payload: { iat: Date.now() } }), 'future'],
    ['a wrong signature', () => ({ key: partner.keys.authentication }), 'signature'],
    [
      'an authentication key',
      () => ({ key: partner.keys.authentication, header: { kid: `${partner.did}#auth-key-01` } }),
      'assertionMethod',
    ],
    ["another partner's DID", async () => ({ owner: await stack.onboard() }), 'not a DID of this partner'],
    ['an iss that is not the signer', () => ({ payload: { iss: 'did:example:other' } }), 'iss'],
    [
      'a list that does not inflate',
      () => ({ payload: { status_list: { bits: 2, lst: 'AAAA' } } }),
      'does not inflate',
    ],
    ['a list over 1 MiB inflated', () => ({ payload: { status_list: { bits: 2, lst: bomb } } }), '1 MiB'],
    ['three bits', () => ({ payload: { status_list: { bits: 3, lst: '' } } }), 'bits'],
  ])('a token with %s is refused', async (_, change, cause) => {
    const entry = await newEntry('status');
    expectRefusal(await entry.put(await sign(entry, await change())), 400, 'invalid_request', cause);
  });

  test('a list stays with the DID that first signed it', async () => {
    const [entry, identifier, signer] = [
      await newEntry('status'),
      await newEntry('identifier'),
      newSigner('EdDSA'),
    ];
    const keys = {
      authentication: [],
      assertionMethod: [{ name: 'assert-key-01', key: parsePrivateKey(partner.keys.assertion) }],
    };
    const { did, line } = await createLog({
      url: identifier.identifier_registry_url,
      method: WEBVH,
      keys,
      signer,
      now: new Date(),
    });
    await identifier.put(line).expect(200);
    await entry.put(await sign(entry, { owner: { ...partner, did } })).expect(200);
    expectRefusal(await entry.put(await sign(entry)), 400, 'invalid_request', `belongs to ${did}`);
  });

  test('a token may have 204,800 bytes and no more', async () => {
    const entry = await newEntry('status');
    const token = await sign(entry);
    await entry.put(token.padEnd(204_800)).expect(200);
    expectRefusal(await entry.put(token.padEnd(204_801)), 413, 'payload_too_large', '204800');
  });
});

test('the public URL may be another host, with a path, than the authoring and token URLs', async () => {
  const { api } = await stack.startRegistry({ EXTERNAL_URL: 'https://public.example/trust/' });
  const { customer_key, customer_secret } = partner.application;
  const { access_token } = (
    await api
      .post('/oauth/token')
      .set('host', 'token.example')
      .auth(customer_key, customer_secret)
      .send('grant_type=client_credentials')
  ).body;
  const { body } = await api
    .post(`/api/v1/identifier/business-entities/${partner.partnerId}/identifier-entries`)
    .set('host', 'authoring.example')
    .auth(access_token, { type: 'bearer' });
  expect(body.identifier_registry_url).toBe(`https://public.example/trust/api/v1/did/${body.id}`);
  for (const base of ['', '/trust'])
    await api.get(`${base}/api/v1/did/${partner.entryId.toUpperCase()}/did.jsonl`).expect(200);
  await api.get('/trust/management/api/partners').expect(404);
});

test("the operator's read of an entry has the ETag that its upload takes", async () => {
  const { partnerId, entryId } = partner;
  const [asOperator, asAnyone] = await Promise.all([
    registry.api
      .get(`/management/api/partners/${partnerId}/identifier-entries/${entryId}`)
      .auth(OPERATOR_TOKEN, { type: 'bearer' }),
    registry.api.get(`/api/v1/did/${entryId}/did.jsonl`),
  ]);
  expect([asOperator.status, asOperator.headers.etag]).toEqual([200, asAnyone.headers.etag]);
});
