// The services run as always, with a heap of 256 MB. The stack fails this file if one of them crashes.
import { once } from 'node:events';
import { connect } from 'node:net';
import { beforeAll, expect, test } from '@jest/globals';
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

const BODY = { accepted_issuer_dids: ['did:example:a'], dcql_query: dcql() };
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

test('a burst of 1,000 requests is served whole', async () => {
  const post = () =>
    fetch(management.url + VERIFICATIONS, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(BODY),
    });
  expect(tally(await times(1000, async () => (await post()).status))).toEqual({ 200: 1000 });
});

test('beyond 4,096 requests at once it sheds with 503 and Retry-After, and recovers when the callers leave', async () => {
  const { id } = (await create()).body;
  // Pipelined, so that few connections are needed, and so that most answers never get their turn.
  const sockets = await times(64, () => socketTo(management));
  for (const socket of sockets)
    socket.write(`GET ${VERIFICATIONS}/${id}?wait=30 HTTP/1.1\r\nHost: a\r\n\r\n`.repeat(70));
  const shed = await eventually(() => create().expect(503));
  expectRefusal(shed, 503, 'temporarily_unavailable', 'overloaded');
  expect(shed.headers['retry-after']).toBe('2');
  expect(await management.metric('svc_http_requests_shed_total')).toBeGreaterThan(0);
  await management.operations.get('/health/live').expect(200);
  for (const socket of sockets) socket.destroy();
  await eventually(() => create().expect(200));
});

test('large bodies have a budget, which ordinary ones do not share, and which comes back', async () => {
  const large = { ...BODY, verification_purpose: { scope: 'a'.repeat(900_000) } };
  const sockets = await times(8, () => socketTo(management));
  const head = `POST ${VERIFICATIONS} HTTP/1.1\r\nHost: a\r\nContent-Type: application/json\r\nContent-Length: 1000000\r\n\r\n`;
  for (const socket of sockets) socket.write(head + ' '.repeat(100_000));
  expectRefusal(
    await eventually(() => create(large).expect(503)),
    503,
    'temporarily_unavailable',
    'overloaded',
  );
  await create().expect(200);
  for (const socket of sockets) socket.destroy();
  await eventually(() => create(large).expect(200));
});

test.each([
  ['empty objects', `[${'{},'.repeat(340_000)}{}]`],
  ['nested arrays', '['.repeat(500_000) + ']'.repeat(500_000)],
  [
    'distinct names',
    `{${Array.from({ length: 90_000 }, (_, index) => `"${index.toString(36)}_":[]`).join()}}`,
  ],
])(
  'forty bodies at once of a megabyte of %s are refused within the heap',
  async (_name, json) => {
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
  },
  180_000,
);
