import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from '@jest/globals';
import {
  createOffer,
  dcql,
  eventually,
  OPERATOR_TOKEN,
  PERSON,
  tally,
  TcpProxy,
  timesAtMost,
  useMockServer,
  useStack,
} from '@svc-trust/testing';
import { collect, decline, present, readRequest } from '@svc-trust/wallet';
import { Webhook } from 'standardwebhooks';
import supertest from 'supertest';
import {
  ApiRefusal,
  ApiUnreachable,
  authoringClient,
  InvalidWebhook,
  listAll,
  operatorClient,
  verifierClient,
  verifyWebhook,
} from '@svc-trust/client';

const API_KEY = 'the-api-key-of-the-verifier';
const stack = useStack();
const server = useMockServer();
let registry, management, verifier, issuer;

beforeAll(async () => {
  registry = await stack.registry();
  [{ management }, issuer] = await Promise.all([
    stack.verifier({ MANAGEMENT_AUTH: 'api-key', MANAGEMENT_API_KEYS: API_KEY }),
    stack.issuer(),
  ]);
  verifier = verifierClient({ url: `${management.url}/`, apiKey: API_KEY });
});

const ask = () =>
  verifier.createVerification({ accepted_issuer_dids: [issuer.identity.did], dcql_query: dcql() });

test('a refusal has the status, the code, the cause and the request id; a failure to connect has the URL', async () => {
  const refusal = await verifier.createVerification({ dcqlQuery: {} }).catch((error) => error);
  expect(refusal).toBeInstanceOf(ApiRefusal);
  expect(refusal).toMatchObject({
    status: 400,
    code: 'invalid_request',
    detail: expect.stringContaining('dcql_query'),
    requestId: expect.any(String),
  });

  server.routes.set('*', (_req, res) =>
    res.writeHead(502, { 'content-type': 'application/json', 'retry-after': '7' }).end('<html>'),
  );
  const other = verifierClient({ url: server.url });
  await expect(other.getVerification('a')).rejects.toMatchObject({
    status: 502,
    retryAfterSeconds: 7,
    body: '<html>',
  });
  server.routes.set('*', (_req, res) => res.writeHead(200, { 'content-type': 'text/html' }).end('Sign in'));
  for (const call of [other.getVerification, other.deleteVerification])
    await expect(call('a')).rejects.toThrow('something else answers');
  server.routes.set('*', (_req, res) => res.destroy());
  const failure = await other.getVerification('a', { response_code: 'secret' }).catch((error) => error);
  expect([failure instanceof ApiUnreachable, failure.message]).toEqual([
    true,
    expect.stringMatching(/verifications\/a cannot be reached/),
  ]);
});

test('an id cannot lead a call to another path', async () => {
  await expect(verifier.getVerification('../x?y#z')).rejects.toThrow('identifier "../x?y#z" was not found');
  for (const id of ['..', '', undefined])
    expect(() => verifier.deleteVerification(id)).toThrow('is not an id');
});

test('waitForResult outlasts a lost connection, and ends at an erasure or when it is aborted', async () => {
  const link = await TcpProxy.to(management.url);
  const { id, verification_deeplink: deeplink } = await ask();
  link.cut();
  const result = verifierClient({ url: link.url, apiKey: API_KEY }).waitForResult(id);
  await decline(await readRequest(deeplink));
  link.restore();
  expect((await result).state).toBe('FAILED');

  const pending = await ask();
  const erased = verifier.waitForResult(pending.id).catch((error) => error);
  await expect(
    verifier.waitForResult(pending.id, { signal: AbortSignal.timeout(200) }),
  ).rejects.toMatchObject({ name: 'TimeoutError' });
  await verifier.deleteVerification(pending.id);
  expect(await erased).toMatchObject({ status: 404 });
});

test('concurrent calls share a token, which is renewed when it ends or is older than a subscription', async () => {
  const operator = operatorClient({ url: registry.url, apiKey: OPERATOR_TOKEN });
  const { id: partner } = await operator.createPartner({ name: 'Partner', contact_email: 'it@example.org' });
  const application = await operator.createApplication(partner, {
    name: 'App',
    subscriptions: ['identifier'],
  });
  const options = {
    url: registry.url,
    customerKey: application.customer_key,
    customerSecret: application.customer_secret,
  };
  const authoring = authoringClient(options);
  const tokens = stack.db.collection('registry_tokens');
  const ours = { customerKey: application.customer_key, kind: 'access' };

  for (let round = 0; round < 2; round++) {
    await tokens.deleteMany(ours);
    await timesAtMost(10, 101, () => authoring.createIdentifierEntry(partner));
    expect(await tokens.countDocuments(ours)).toBe(1);
  }
  const entries = await listAll((page) => authoring.listIdentifierEntries(partner, page));
  expect(Object.keys(tally(entries.map(({ id }) => id)))).toHaveLength(202);

  await expect(authoring.createStatusListEntry(partner)).rejects.toMatchObject({
    code: 'insufficient_scope',
  });
  await operator.changeApplication(partner, application.id, { subscriptions: ['status'] });
  expect(await authoring.createStatusListEntry(partner)).toHaveProperty('statusRegistryUrl');
  await expect(
    authoringClient({ ...options, customerSecret: 'wrong' }).listStatusListEntries(partner),
  ).rejects.toMatchObject({ code: 'invalid_client' });
});

test('verifyWebhook takes what is signed and recent, and nothing else', () => {
  const [secret, body] = [
    `whsec_${Buffer.alloc(32, 1).toString('base64')}`,
    '{"type":"verification.completed"}',
  ];
  const headersAt = (time) => ({
    'webhook-id': 'id',
    'webhook-timestamp': String(Math.floor(time / 1000)),
    'webhook-signature': new Webhook(secret).sign('id', new Date(time), body),
  });
  const headers = headersAt(Date.now());
  expect(verifyWebhook(Buffer.from(body), new Headers(headers), secret)).toEqual(JSON.parse(body));
  for (const [text, given] of [
    [`${body} `, headers],
    [body, headersAt(Date.now() - 400_000)],
    [body, {}],
  ])
    expect(() => verifyWebhook(text, given, secret)).toThrow(InvalidWebhook);
  expect(() => verifyWebhook(JSON.parse(body), headers, secret)).toThrow('express.raw');
});

test('the age check of the docs tells an adult from a minor, and from one who declines', async () => {
  expect(readFileSync('docs/client.md', 'utf8')).toContain(
    readFileSync('docs/examples/age-check.js', 'utf8'),
  );
  const PORT = await stack.ports.take('shop');
  const env = {
    VERIFIER_URL: management.url,
    VERIFIER_API_KEY: API_KEY,
    ISSUER_DID: issuer.identity.did,
    PORT,
  };
  const child = spawn(process.execPath, ['docs/examples/age-check.js'], { env, stdio: 'inherit' });
  try {
    const shop = supertest(`http://127.0.0.1:${PORT}`);
    for (const [isAdult, answer, adult] of [
      [true, present, true],
      [false, present, false],
      [true, (request) => decline(request), false],
    ]) {
      const held = await collect(
        (await createOffer(issuer, { credential_subject_data: { ...PERSON, age_over_18: isAdult } }))
          .deeplink,
      );
      const { body } = await eventually(() => shop.post('/age-checks').expect(200));
      const [verdict] = await Promise.all([
        shop.get(`/age-checks/${body.id}`),
        answer(await readRequest(body.deeplink, { allowInsecureLoopback: true }), held),
      ]);
      expect(verdict.body).toEqual({ adult });
    }
  } finally {
    child.kill();
  }
});
