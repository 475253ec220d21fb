// The services run as always, with a heap of 256 MB. The stack fails this file if one of them crashes.
import { once } from 'node:events';
import { connect } from 'node:net';
import { beforeAll, expect, test } from '@jest/globals';
import { encryptJson } from '@svc-trust/crypto';
import {
  dcql,
  eventually,
  expectRefusal,
  startVerification,
  tally,
  times,
  useStack,
  VERIFICATIONS,
} from '@svc-trust/testing';

const BODY = { accepted_issuer_dids: ['did:web:a.example'], dcql_query: dcql() };
const stack = useStack();
let verifier, management;

beforeAll(async () => {
  verifier = await stack.verifier();
  ({ management } = verifier);
});

async function socketTo({ url }) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => undefined);
  await once(socket, 'connect');
  return socket;
}

const create = (body = BODY) => management.api.post(VERIFICATIONS).type('json').send(body);

test('of a burst of 1,000 requests, each is served unless it has waited for 3 s', async () => {
  const answers = await times(1000, async () => {
    const sentAt = performance.now();
    const { status } = await fetch(management.url + VERIFICATIONS, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(BODY),
    });
    return { status, waitedMs: performance.now() - sentAt };
  });
  // A lower bound, so a slow machine cannot fail it.
  const isRightlyShed = ({ status, waitedMs }) => status === 503 && waitedMs >= 3000;
  const others = answers.filter((answer) => !isRightlyShed(answer));
  expect(Object.keys(tally(others.map(({ status }) => status)))).toEqual(['200']);
});

const head = (path, framing) =>
  `POST ${path} HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\n${framing}\r\n\r\n`;

test('uploads that stall are evicted, oldest first, and block no other', async () => {
  const sockets = await times(20, () => socketTo(management));
  const refusal = Promise.any(sockets.map((socket) => once(socket, 'data')));
  for (const socket of sockets)
    socket.write(head(VERIFICATIONS, 'Content-Length: 1000001') + ' '.repeat(1_000_000));
  expect(String(await refusal)).toMatch(/^HTTP\/1.1 503.*overloaded/s);
  await create({ ...BODY, verification_purpose: { scope: 'a'.repeat(900_000) } }).expect(200);
  for (const socket of sockets) socket.destroy();
});

test('uploads that stall in every place give theirs up to other requests', async () => {
  const sockets = [];
  while (sockets.length < 4096) {
    // The line is served in order, so this shows that no earlier one still waits for its turn.
    await management.api.get('/').expect(404);
    const more = await times(128, () => socketTo(management));
    // The interim answer shows that the request has arrived.
    for (const socket of more) socket.write(head(VERIFICATIONS, 'Content-Length: 9\r\nExpect: 100-continue'));
    await Promise.all(more.map((socket) => once(socket, 'data')));
    sockets.push(...more);
  }
  const refusal = once(sockets[0], 'data');
  await create().expect(200);
  expect(String(await refusal)).toMatch(/^HTTP\/1.1 503.*overloaded/s);
  for (const socket of sockets) socket.destroy();
});

test('bodies in chunks of one byte are read within the heap', async () => {
  const chunks = `${'1\r\n \r\n'.repeat(1_000_000)}`;
  const sockets = await times(2, () => socketTo(management));
  await Promise.all(
    sockets.map(
      (socket) =>
        new Promise((resolve) =>
          socket.write(head(VERIFICATIONS, 'Transfer-Encoding: chunked') + chunks, resolve),
        ),
    ),
  );
  const json = JSON.stringify(BODY);
  for (const socket of sockets) socket.write(`${json.length.toString(16)}\r\n${json}\r\n0\r\n\r\n`);
  for (const answer of await Promise.all(sockets.map((socket) => once(socket, 'data'))))
    expect(String(answer)).toMatch(/^HTTP\/1.1 200/);
  for (const socket of sockets) socket.destroy();
});

test('one address cannot take every place', async () => {
  const { wallet } = await stack.verifier(
    { RATE_LIMIT_PER_MINUTE: '100000', TRUST_PROXY: '1' },
    verifier.identity,
  );
  const { id } = (await create()).body;
  const stalled = [];
  const read = () => wallet.api.get(`/oid4vp/api/request-object/${id}`);
  let answer;
  // In steps, so that none waits long enough to be shed. One address may have 2,048, and the replica takes 4,096.
  while (answer?.status !== 429 && stalled.length < 3072) {
    for (const socket of await times(128, () => socketTo(wallet))) {
      socket.write(head(`/oid4vp/api/request-object/${id}/response-data`, 'Content-Length: 9'));
      stalled.push(socket);
    }
    answer = await read();
  }
  expectRefusal(answer, 429, 'rate_limited', '2048 requests at once');
  expect(stalled.length).toBeGreaterThanOrEqual(2048);
  await read().set('x-forwarded-for', '192.0.2.1').expect(200);
  for (const socket of stalled) socket.destroy();
  await eventually(() => read().expect(200));
});

// Nested arrays are the JSON that takes most memory for its size.
const junk = (bytes) => Array(Math.floor(bytes / 57)).fill(JSON.parse('['.repeat(28) + ']'.repeat(28)));

test.each([
  ['400 small bodies', 400, () => ({ vp_token: JSON.stringify({ id: [junk(10_000)] }) })],
  [
    '30 small JWEs that inflate',
    30,
    async (jwk) => ({
      response: await encryptJson(
        { vp_token: { id: [junk(1_000_000)] } },
        { jwk, enc: 'A128GCM', zip: 'DEF' },
      ),
    }),
  ],
])('%s, all for one verification, are refused within the heap', async (_name, count, fieldsFor) => {
  const { request, submit } = await startVerification(verifier, {
    ...BODY,
    ...(count === 30 && { response_mode: 'direct_post.jwt' }),
  });
  const fields = await fieldsFor(request.client_metadata.jwks?.keys[0]);
  expect(await times(count, async () => (await submit(fields)).body.error)).toContain('malformed_credential');
});

test.each([
  ['empty objects', `[${'{},'.repeat(340_000)}{}]`],
  ['nested arrays', '['.repeat(500_000) + ']'.repeat(500_000)],
  [
    'distinct names',
    `{${Array.from({ length: 90_000 }, (_, index) => `"${index.toString(36)}_":[]`).join()}}`,
  ],
])('forty bodies at once of a megabyte of %s are refused within the heap', async (_name, json) => {
  const verifications = await times(20, () => startVerification(verifier, BODY));
  const form = ({ id }) =>
    verifier.wallet.api
      .post(`/oid4vp/api/request-object/${id}/response-data`)
      .type('form')
      .send(`vp_token={"id":[${json}]}`);
  const bodies = [`{"accepted_issuer_dids":${json}}`, `{"dcql_query":{"credentials":${json}}}`];
  const answers = await Promise.all([
    ...verifications.map(form),
    times(20, (index) => create(bodies[index % 2])),
  ]);
  expect(
    Object.keys(tally(answers.flat().map(({ status }) => status))).filter((status) => status !== '503'),
  ).toEqual(['400']);
  await create().expect(200);
});
