import { afterEach, expect, test } from '@jest/globals';
import { commonSettings, defineSettings, loadSettings } from '@svc-trust/settings';
import { useForwardProxy, useMockServer } from '@svc-trust/testing';
import { Outbound, registryPolicy, trustedPolicy } from '../index';

const server = useMockServer();
const proxy = useForwardProxy();
const opened = [];
afterEach(async () => {
  await Promise.all(opened.splice(0).map((outbound) => outbound.close()));
  Object.assign(proxy, { seen: [], authorizations: [], refusal: undefined });
});

const settingsOf = (environment) =>
  loadSettings(defineSettings(commonSettings), { MONGODB_URL: 'mongodb://h', ...environment });
function outboundWith(environment) {
  opened.push(new Outbound(settingsOf(environment)));
  return opened.at(-1);
}
const get = (environment, url, policy = trustedPolicy, options = {}) =>
  outboundWith(environment).fetchUnder(policy)(url, { maxBytes: 100, ...options });

// Only the choice is made here. Nothing is sent to these hosts.
test.each([
  ['*', 'https://a.example', true],
  ['b.example, A.Example', 'https://a.example', true],
  ['example', 'https://deep.a.example', true],
  ['.a.example', 'https://a.example', true],
  ['*.a.example', 'https://b.a.example', true],
  ['a.example', 'https://banana.example', false],
  ['a.example:443', 'https://a.example', true],
  ['a.example:8443', 'https://a.example', false],
  ['10.0.0.0/8', 'https://10.1.2.3', true],
  ['10.0.0.0/8,<local>', 'https://[::1]', false],
  ['::1', 'https://[::1]:8443', true],
  ['[::1]:8443', 'https://[::1]:8443', true],
  ['', 'https://localhost', false],
])('NO_PROXY=%s exempts %s: %s', (list, url, isExempt) => {
  for (const name of ['NO_PROXY', 'no_proxy']) {
    const { proxies } = outboundWith({ https_proxy: 'proxy.example:3128', [name]: list });
    expect(proxies.proxyFor(new URL(url))).toBe(isExempt ? undefined : 'http://proxy.example:3128/');
  }
});

test("plain http goes to HTTP_PROXY as a request, with the proxy's password, which no error or log shows", async () => {
  const HTTP_PROXY = proxy.url.replace('//', '//user:p%40ss@');
  server.routes.set('/a', 'hello');
  expect((await get({ HTTP_PROXY }, `${server.url}/a`)).body.toString()).toBe('hello');
  expect([proxy.seen, proxy.authorizations]).toEqual([
    [`GET ${server.url}/a`],
    [`Basic ${btoa('user:p@ss')}`],
  ]);
  expect(JSON.stringify(outboundWith({ HTTP_PROXY }).proxies.describe())).not.toContain('user');
  expect(() => settingsOf({ HTTP_PROXY: 'ftp://user:secret@h' })).toThrow(/^(?!.*secret).*HTTP_PROXY/s);

  await get({ HTTPS_PROXY: proxy.url }, `${server.url}/a`);
  await get({ HTTP_PROXY, NO_PROXY: 'localhost' }, `${server.url}/a`);
  expect(proxy.seen).toHaveLength(1);
});

test('a user without a password is sent too, and a password that is not escaped is named', async () => {
  await get({ HTTP_PROXY: proxy.url.replace('//', '//token@') }, server.url);
  expect(proxy.authorizations).toEqual([`Basic ${btoa('token:')}`]);
  for (const password of ['100%', 'a#b', '12#b'])
    expect(() => settingsOf({ HTTP_PROXY: `http://user:${password}@h.example` })).toThrow('%-escapes');
  expect(settingsOf({ https_proxy: 'socks5h://h.example:1080' }).https_proxy).toBe('socks5://h.example:1080');
});

test('the rules on hosts are checked before the proxy gets a request', async () => {
  const through = { HTTP_PROXY: proxy.url, HTTPS_PROXY: proxy.url };
  await expect(get(through, server.url, () => 'public')).rejects.toThrow(
    'does not resolve to a public address',
  );
  await expect(get(through, server.url, registryPolicy(['a.example'], true))).rejects.toThrow(
    'ACCEPTED_REGISTRY_HOSTS',
  );
  expect(proxy.seen).toEqual([]);
});

test('a name that only the proxy can resolve is handed over', async () => {
  server.routes.set('/outside', 'hello');
  const url = `${server.url.replace('localhost', 'outside.invalid')}/outside`;
  expect((await get({ HTTP_PROXY: proxy.url }, url, () => 'public')).body.toString()).toBe('hello');
});

test.each([
  [403, /403.*through the proxy 127\.0\.0\.1:\d+/],
  ['hang', /no answer within 0.5 s \(through the proxy/],
])('a proxy that answers a tunnel with %s is named', async (refusal, cause) => {
  proxy.refusal = refusal;
  await expect(
    get({ HTTPS_PROXY: proxy.url }, server.url.replace('http:', 'https:'), trustedPolicy, {
      timeoutMs: refusal === 'hang' ? 500 : undefined,
    }),
  ).rejects.toThrow(cause);
});
