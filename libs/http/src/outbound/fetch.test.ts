import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, test } from '@jest/globals';
import { useMockServer } from '@svc-trust/testing';
import { admit, isWithinReach, Outbound, registryPolicy, webhookPolicy } from '../index';

const server = useMockServer();
const outbound = new Outbound();
afterAll(() => outbound.close());
const get = (path, policy = registryPolicy(undefined, true)) =>
  outbound.fetchUnder(policy)(server.url + path, { maxBytes: 1000 });

// Addresses are only classified here. Nothing is sent to any but the test's own server.
describe('policies', () => {
  const reachOf = (url, policy) => admit(url, policy).reach;

  test('only global addresses are public', () => {
    const others = [
      '127.0.0.1',
      '10.0.0.1',
      '172.16.0.1',
      '192.168.0.1',
      '169.254.1.1',
      '100.64.0.1',
      '0.0.0.0',
      '224.0.0.1',
      '::1',
      '::',
      'fd00::1',
      'fe80::1',
      '::ffff:10.0.0.1',
      '64:ff9b::a00:1',
      '2002:a00:1::',
      '::a00:1',
    ];
    expect(others.filter((address) => isWithinReach(address, 'public'))).toEqual([]);
    expect(['93.184.216.34', '2a00:1450::1'].every((address) => isWithinReach(address, 'public'))).toBe(true);
  });

  test.each([
    ['http://h.example/', /only https/],
    ['file:///etc/hosts', /not an https URL/],
    ['https://user:password@h.example/', /no user or password/],
    ['https://localhost/', /not a public address/],
    ['https://2130706433/', /not a public address/],
    ['https://[::ffff:127.0.0.1]/', /not a public address/],
  ])('%s is refused by default', (url, cause) => {
    expect(() => admit(url, registryPolicy(undefined, false))).toThrow(cause);
    expect(() => admit(url, webhookPolicy([], false))).toThrow(cause);
  });

  test('with ACCEPTED_REGISTRY_HOSTS, only those hosts, at any address, and still over https', () => {
    const policy = registryPolicy(['a.example', 'b.example:8443'], true);
    expect(['https://a.example:1/', 'https://b.example:8443/'].map((url) => reachOf(url, policy))).toEqual([
      'any',
      'any',
    ]);
    for (const url of ['https://b.example/', 'https://a.example.evil.example/', 'http://localhost/']) {
      expect(() => admit(url, policy)).toThrow(/ACCEPTED_REGISTRY_HOSTS/);
    }
    expect(() => admit('http://a.example/', policy)).toThrow(/only https/);
  });

  test('WEBHOOK_ALLOWED_HOSTS admits private and plain targets, beside public ones', () => {
    const policy = webhookPolicy(['shop.internal'], false);
    expect(['http://shop.internal/', 'https://h.example/'].map((url) => reachOf(url, policy))).toEqual([
      'any',
      'public',
    ]);
  });
});

test('a name is checked when connecting, also where an open connection to it exists', async () => {
  server.routes.set('/checked', 'hello');
  expect((await get('/checked')).body.toString()).toBe('hello');
  await expect(get('/checked', () => 'public')).rejects.toThrow(
    /"localhost" does not resolve to a public address/,
  );
  expect(server.requestsTo('/checked')).toHaveLength(1);
});

test('a redirect is not followed', async () => {
  server.routes.set('/moved', (_, res) => res.writeHead(302, { location: '/target' }).end());
  expect((await get('/moved')).status).toBe(302);
  expect(server.requestsTo('/target')).toEqual([]);
});

test('the size cap holds before and after inflating', async () => {
  const zipped = (bytes) => (_, res) =>
    res.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('a'.repeat(bytes)));
  server.routes.set('/large', 'a'.repeat(1001)).set('/bomb', zipped(1001)).set('/zipped', zipped(1000));
  await expect(get('/large')).rejects.toThrow(/limit of 1000 bytes/);
  await expect(get('/bomb')).rejects.toThrow(/limit of 1000 bytes/);
  expect((await get('/zipped')).body).toHaveLength(1000);
});

test('an answer that only drips is given up, and the error shows no query', async () => {
  server.routes.set('/drip?key=secret', (_, res) => {
    const drip = setInterval(() => res.write('a'), 100);
    res.on('close', () => clearInterval(drip));
  });
  await expect(get('/drip?key=secret')).rejects.toThrow(
    `the request to "${server.url}/drip" failed: no answer within 5 s`,
  );
});
