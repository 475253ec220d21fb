import { expect, test } from '@jest/globals';
import { ctrOf } from './images';

const node = (name, providerID, address = '192.0.2.1') => ({
  metadata: { name },
  spec: { providerID },
  status: { addresses: [{ address }] },
});

test.each([
  [node('kind-worker', 'kind://podman/kind/kind-worker'), 'podman exec --interactive kind-worker ctr'],
  [node('k3d-a-server-0', 'k3s://k3d-a-server-0'), 'docker exec --interactive k3d-a-server-0 ctr'],
  [node('laptop', 'k3s://laptop', '127.0.0.1'), 'k3s ctr'],
  [node('laptop', undefined, '127.0.0.1'), 'ctr'],
])('images are loaded into %j', (given, command) => {
  expect(ctrOf(given).join(' ')).toBe(`${command} --namespace=k8s.io`);
});

test('a node that is somewhere else is refused, so that a wrong context installs nothing', () => {
  expect(() => ctrOf(node('pool-1', 'aws:///eu-central-2a/i-1'))).toThrow(
    /pool-1 is not of kind or k3d, and not this machine/,
  );
});
