import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { Ports, CORE_SERVICES } from '@svc-trust/stack';
import {
  dcql,
  scratchDirectory,
  startCredoWallet,
  startTlsProxy,
  testRun,
  useScripts,
} from '@svc-trust/testing';
import supertest from 'supertest';
import { testFromOfferToRevocation } from './scenarios';

jest.setTimeout(600_000);

const script = useScripts();
const home = scratchDirectory('stack-');
let proxy, env, launcher, stack, wallet;

beforeAll(async () => {
  const port = await new Ports().take('public');
  proxy = await startTlsProxy(port);
  env = {
    ...testRun().stores,
    PUBLIC_URL: `${proxy.url}/`,
    PUBLIC_PORT: port,
    NODE_EXTRA_CA_CERTS: proxy.caFile,
  };
  launcher = script('start', home, env);
  stack = await launcher.ready();
  wallet = await startCredoWallet({ NODE_EXTRA_CA_CERTS: proxy.caFile });
}, 600_000);
afterAll(async () => {
  wallet?.stop();
  await launcher.signal('SIGTERM');
  proxy.stop();
  await script('reset', home, testRun().stores).ended;
});

test('the trust loop runs through the public address, which is part of every DID', () => {
  expect(launcher.output).toContain('The trust loop is complete');
  expect(launcher.output).toContain(`Point your tunnel or TLS proxy at http://127.0.0.1:${env.PUBLIC_PORT}`);
  expect(stack).toMatchObject({ publicUrl: proxy.url, publicPort: env.PUBLIC_PORT });
  for (const did of [stack.issuerDid, stack.verifierDid, stack.trustAnchorDid])
    expect(did).toMatch(new RegExp(`^did:webvh:\\w+:localhost%3A${new URL(proxy.url).port}:`));
});

describe('Credo, with https enforced,', () => {
  const { collect, present } = testFromOfferToRevocation(() => ({ stack, wallet }));

  test('presents a photo', async () => {
    const subject = { given_name: 'A', family_name: 'B', birth_date: 'C', portrait: 'A'.repeat(900_000) };
    await collect({ credential_subject_data: subject });
    const dcql_query = dcql({ claims: [{ path: ['portrait'] }] });
    const { result } = await present({ profile: 'oid4vp-1.0', dcql_query, response_mode: 'direct_post.jwt' });
    expect(result.state).toBe('SUCCESS');
  });
});

describe('the public port', () => {
  /** Sends the path exactly as it is written. */
  const send = (method, path) =>
    new Promise((resolve, reject) => {
      const headers = { authorization: `Bearer ${stack.operatorToken}` };
      request({ host: '127.0.0.1', port: stack.publicPort, method, path, headers }, async (answer) =>
        resolve({ status: answer.statusCode, body: Buffer.concat(await answer.toArray()).toString() }),
      )
        .on('error', reject)
        .end();
    });
  const NOT_PASSED_ON = { status: 404, body: expect.stringContaining('serves only the routes for wallets') };

  test('passes on no management or authoring route of any service', async () => {
    const routes = CORE_SERVICES.filter((service) => service !== 'partner-portal')
      .flatMap((service) =>
        Object.entries(JSON.parse(readFileSync(`services/${service}/openapi.json`)).paths),
      )
      .filter(([path]) => /^\/(management|oauth)\/|business-entities/.test(path))
      .flatMap(([path, item]) =>
        Object.keys(item)
          .filter((key) => key !== 'parameters')
          .map((method) => [method, path.replace(/\{\w+\}/g, 'a')]),
      );
    expect(routes.length).toBeGreaterThan(40);
    for (const [method, path] of routes) expect(await send(method, path)).toEqual(NOT_PASSED_ON);
  });

  test.each([
    '/',
    '/steps/offer',
    '/sign-in',
    '/auth',
    '/directory',
    '/docs',
    '/openapi.json',
    '/metrics',
    '/health/ready',
    '/oid4vci/../management/api/status-list',
    '/oid4vci/%2e%2e/management/api/status-list',
    '/oid4vci\\..\\management/api/status-list',
    '//oid4vci/management/api/status-list',
    'http://localhost/management/api/status-list',
  ])('does not serve %s', async (path) => {
    expect(await send('GET', path)).toEqual(NOT_PASSED_ON);
  });

  test("has the issuer's discovery document, and not that of the password-free sign-in", async () => {
    expect(JSON.parse((await send('GET', '/.well-known/openid-configuration')).body).issuer).toBe(proxy.url);
  });

  test("passes on a service's refusal of a body that is too large", async () => {
    const answer = await supertest(`http://127.0.0.1:${stack.publicPort}`)
      .post('/oid4vci/api/token')
      .set('connection', 'keep-alive')
      .type('form')
      .send('a'.repeat(8_000_000));
    expect([answer.status, answer.body.error]).toEqual([413, 'payload_too_large']);
  });
});

test('the stack without PUBLIC_URL has other identities and data, and each keeps its own', async () => {
  const lists = async ({ urls }) =>
    (await supertest(urls.issuer).get('/management/api/status-list')).body.page.totalElements;
  const restart = async (settings) => {
    await launcher.signal('SIGTERM');
    launcher = script('start', home, settings);
    return launcher.ready();
  };
  const before = await lists(stack);
  const plain = await restart(testRun().stores);
  expect([plain.issuerDid === stack.issuerDid, plain.publicUrl, await lists(plain)]).toEqual([
    false,
    undefined,
    1,
  ]);
  const again = await restart(env);
  expect([again.issuerDid, await lists(again), before]).toEqual([stack.issuerDid, 2, 2]);
});

test('a PUBLIC_URL may have a path', async () => {
  await launcher.signal('SIGTERM');
  const demo = script('demo', home, { ...env, PUBLIC_URL: `${proxy.url}/trust/demo` });
  expect([await demo.ended, demo.output]).toEqual([
    0,
    expect.stringContaining(`${proxy.url}/trust/demo/api/v1/statuslist/`),
  ]);
});

test.each([
  ['is not https', { PUBLIC_URL: 'http://phone.example' }],
  ['has an IP address for a host', { PUBLIC_URL: 'https://127.0.0.1:8443' }],
  ['no effect without PUBLIC_URL', { PUBLIC_PORT: '8420' }],
  ['databases of its own', { PUBLIC_URL: 'https://localhost:1', MONGODB_DATABASE: 'shared' }],
])('the start stops at once: %s', async (cause, settings) => {
  const refused = script('start', scratchDirectory('stack-'), settings);
  expect([await refused.ended, refused.output]).toEqual([1, expect.stringContaining(cause)]);
});
