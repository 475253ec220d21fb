// An installation never changes its DID or its registry's host in silence, and says when it cannot check its DID.
import { expect, test } from '@jest/globals';
import { issuerSettings, trustListSettings, verifierSettings } from '@svc-trust/client';
import { eventually, useStack } from '@svc-trust/testing';

const stack = useStack();

const ownData = (name) => ({ MONGODB_DATABASE: `${stack.namespace}-${name}`, REPLACES_IDENTITY: '' });

test.each([
  ['issuer', (identity, registry, url) => issuerSettings(identity, registry, url)],
  ['trust-list', (identity, registry) => trustListSettings(identity, registry)],
  ['verifier-oid4vp', (identity, _registry, url) => verifierSettings(identity, url).wallet],
])('%s refuses another DID over its data, until the old one is named', async (name, settingsOf) => {
  const [registry, first, second] = [await stack.registry(), await stack.onboard(), await stack.onboard()];
  const service = await stack.start(name, (url) => ({
    ...settingsOf(first, registry.url, url),
    ...ownData(name),
  }));
  const changed = settingsOf(second, registry.url, service.url);
  const refusal = `belongs to ${first.did}`;
  expect(await service.run('--doctor', changed)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(refusal),
  });
  await expect(service.restart({ ...changed, REPLACES_IDENTITY: second.did })).rejects.toThrow(refusal);
  await service.restart({ ...changed, REPLACES_IDENTITY: first.did });
  await expect(service.restart()).rejects.toThrow(`belongs to ${second.did}`);
});

test('the registry refuses another host, also over data from before it was recorded', async () => {
  const registry = await stack.registry();
  await stack.onboard();
  await registry.stop();
  await stack.db.collection('identities').deleteMany({});
  const moved = { EXTERNAL_URL: 'https://moved.example', REPLACES_IDENTITY: '' };
  await expect(registry.restart(moved)).rejects.toThrow(`belongs to ${new URL(registry.url).host}`);
  await registry.restart({ REPLACES_IDENTITY: '' });
});

test('a DID that could not be checked is down until it has been, and the service serves', async () => {
  const [registry, issuer] = [await stack.registry(), await stack.issuer()];
  await registry.stop();
  await issuer.restart();
  const { body } = await issuer.operations.get('/health/ready').expect(200);
  expect(body.dependencies['published-keys']).toBe('down');
  expect((await issuer.operations.get('/metrics')).text).toMatch(/^svc_dependency_up.*published-keys.* 0$/m);
  await registry.restart();
  await eventually(async () => expect((await issuer.dependencies())['published-keys']).toBe('up'));
});
