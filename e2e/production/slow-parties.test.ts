import { once } from 'node:events';
import { connect } from 'node:net';
import { beforeAll, expect, test } from '@jest/globals';
import {
  bind,
  dcql,
  eventually,
  expectRefusal,
  ForeignIssuer,
  startVerification,
  times,
  useMockServer,
  useStack,
  VERIFICATIONS,
} from '@svc-trust/testing';

const stack = useStack();
const [sickHost, healthyHost] = [useMockServer(), useMockServer()];
let verifier;
beforeAll(async () => {
  verifier = await stack.verifier();
});

/** Returns a function that submits. */
async function prepare(issuer, credential) {
  const { request, submit, read } = await startVerification(verifier, {
    accepted_issuer_dids: [issuer.did],
    dcql_query: dcql(),
  });
  const token = await bind(credential, request);
  return async () => ({ answer: await submit({ vp_token: { id: [token] } }), state: (await read()).state });
}

const withPhoto = (issuer) =>
  issuer.issue({ claims: { given_name: 'Sample', portrait: 'a'.repeat(300_000) } });

test.each([
  ['status list', '/list'],
  ['DID log', '/did.jsonl'],
])(
  "while one issuer's %s hangs and its holders present photos, another issuer's holders do not wait for it",
  async (_, path) => {
    await verifier.wallet.restart();
    const [sick, healthy] = [await ForeignIssuer.on(sickHost), await ForeignIssuer.on(healthyHost)];
    const [stuck, sound] = [await withPhoto(sick), await withPhoto(healthy)];
    const [stuckOnes, soundOne] = [
      await times(12, () => prepare(sick, stuck)),
      await prepare(healthy, sound),
    ];
    const served = sickHost.routes.get(sick.path + path);
    const hanging = [];
    sickHost.routes.set(sick.path + path, (request, res) => void hanging.push([request, res]));

    // The first refusal shows that the stuck ones have taken all that they can.
    const outcomes = stuckOnes.map((submit) => submit());
    const { answer, state } = await Promise.race(outcomes);
    expectRefusal(answer, 503, 'temporarily_unavailable', 'slow to answer');
    expect([state, (await soundOne()).state]).toEqual(['PENDING', 'SUCCESS']);

    // The host answers only now, and those that were kept waiting still succeed.
    sickHost.routes.set(sick.path + path, served);
    for (const [request, res] of hanging) {
      if (typeof served === 'function') served(request, res);
      else res.end(served);
    }
    expect(new Set((await Promise.all(outcomes)).map((outcome) => outcome.state))).toEqual(
      new Set(['PENDING', 'SUCCESS']),
    );
  },
);

test('once a host has hung, waits for it are cut short until it answers again', async () => {
  const issuer = await ForeignIssuer.on(sickHost);
  const credential = await issuer.issue();
  const present = async () => (await prepare(issuer, credential))();
  expect((await present()).state).toBe('SUCCESS');
  sickHost.routes.set(`${issuer.path}/list`, () => undefined);
  const [first, second] = [await present(), await present()];
  expect([first.state, second.state]).toEqual(['FAILED', 'FAILED']);
  expect(first.answer.body.detail).not.toContain('cut short');
  expect(second.answer.body.detail).toContain('cut short');
  await issuer.publishList();
  expect((await present()).state).toBe('SUCCESS');
});

test('waiting reads have a limit of their own, and take no place from other requests', async () => {
  const { management } = verifier;
  const body = { accepted_issuer_dids: ['did:web:a.example'], dcql_query: dcql() };
  const { id, read } = await startVerification(verifier, body);
  const sockets = [];
  for (let count = 0; count < 66; count++) {
    const socket = connect(Number(new URL(management.url).port), '127.0.0.1').on('error', () => undefined);
    await once(socket, 'connect');
    socket.write(`GET ${VERIFICATIONS}/${id}?wait=30 HTTP/1.1\r\nHost: a\r\n\r\n`.repeat(64));
    sockets.push(socket);
    expect((await read()).state).toBe('PENDING');
  }
  await eventually(async () => expect((await read('?wait=1')).detail).toContain('4096 waiting requests'));
  await management.api.post(VERIFICATIONS).send(body).expect(200);
  for (const socket of sockets) socket.destroy();
  await eventually(async () => expect((await read('?wait=1')).state).toBe('PENDING'));
});
