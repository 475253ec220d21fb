import { beforeAll, expect, test } from '@jest/globals';
import {
  createOffer,
  createStatusList,
  dcql,
  eventually,
  PortalVisitor,
  startTlsProxy,
  startVerification,
  useForwardProxy,
  useMockServer,
  useStack,
} from '@svc-trust/testing';
import { collect, present } from '@svc-trust/wallet';

const stack = useStack();
const server = useMockServer();
const proxy = useForwardProxy();
let through, registry;
beforeAll(async () => {
  through = { HTTPS_PROXY: proxy.url, HTTP_PROXY: proxy.url, NO_PROXY: '' };
  registry = await stack.registry();
});

const seenSince = (start) => proxy.seen.slice(start).join('\n');

test("the issuer's and the verifier's requests go through the proxy, and their logs say so", async () => {
  const issuer = await stack.issuer(through);
  const list = (await createStatusList(issuer)).statusRegistryUrl;
  expect(seenSince(0)).toMatch(/GET \S+did\.jsonl[^]*PUT \S+status-list-entries/);
  const held = await collect((await createOffer(issuer, { status_lists: [list] })).deeplink);

  const verifier = await stack.verifier(through);
  const start = proxy.seen.length;
  const { request, read } = await startVerification(verifier, {
    accepted_issuer_dids: [issuer.identity.did],
    dcql_query: dcql(),
  });
  await present(request, held);
  expect((await read()).state).toBe('SUCCESS');
  expect(proxy.seen.slice(start)).toEqual([
    `GET ${registry.url}/api/v1/did/${issuer.identity.entryId}/did.jsonl`,
    `GET ${list}`,
  ]);
  expect(verifier.wallet.log()).toContain('outbound requests use a proxy');
});

test('a webhook to https goes through a tunnel', async () => {
  const tls = await startTlsProxy(Number(new URL(server.url).port));
  server.routes.set('/hook', '');
  const dispatcher = await stack.dispatcher({ ...through, NODE_EXTRA_CA_CERTS: tls.caFile });
  await dispatcher.api
    .post('/management/api/webhook-endpoints')
    .send({ url: `${tls.url}/hook` })
    .expect(201);
  await (await createOffer(await stack.issuer())).patch('CANCELLED');
  await eventually(() => expect(server.requestsTo('/hook')).not.toEqual([]));
  expect(proxy.seen).toContain(`CONNECT ${new URL(tls.url).host}`);
  tls.stop();
});

test('the keys for management tokens are read through it', async () => {
  server.routes.set('/jwks', '{"keys": []}');
  const oauth = { MANAGEMENT_AUTH: 'oauth', MANAGEMENT_OAUTH_ISSUER: 'a', MANAGEMENT_OAUTH_AUDIENCE: 'b' };
  const { api } = await stack.trustList({
    ...through,
    ...oauth,
    MANAGEMENT_OAUTH_JWKS_URL: `${server.url}/jwks`,
  });
  const token = `${Buffer.from('{"alg":"ES256"}').toString('base64url')}.e30.AA`;
  await api.get('/management/api/trust-statements').auth(token, { type: 'bearer' }).expect(401);
  expect(proxy.seen).toContain(`GET ${server.url}/jwks`);
});

test("the portal's sign-in and its calls to the registry go through it", async () => {
  const portal = await stack.portal({ ...through, TRUST_LIST_URL: server.url });
  const start = proxy.seen.length;
  const visitor = await PortalVisitor.signedIn(portal.url, 'partner');
  await visitor.post('/register', { name: 'Proxied', contact_email: 'partner@example.org' });
  expect(seenSince(start)).toMatch(
    /GET \S+openid-configuration[^]*POST \S+token[^]*POST \S+management\/api\/partners/,
  );
});
