import { FormatError, quote } from '@svc-trust/encoding';
import type { Destination, Entries, Slot } from './destination';
import { connectToCluster, type SecretsApi } from './secrets-api';

const manifestOf = (name: string, stringData: Entries): object => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, labels: { 'app.kubernetes.io/part-of': 'svc-trust' } },
  stringData,
});

/** A Kubernetes Secret, and beside it one with the owner's keys. */
export async function secretDestination(name: string, namespace: string | undefined): Promise<Destination> {
  if (!/^[a-z0-9]([a-z0-9.-]{0,240}[a-z0-9])?$/.test(name))
    throw new FormatError(
      `--secret: ${quote(name)} is not a name of lower-case letters, digits, "-" and "."`,
    );
  const api = connectToCluster(namespace);
  const slot = (slotName: string): Slot => secret(api, slotName);
  // A DID must not be published before it is known that its keys can be kept.
  if (!(await api.get(name))) await api.create(manifestOf(name, {}), { dryRun: true });
  return { settings: slot(name), owner: slot(`${name}-owner`) };
}

function secret(api: SecretsApi, name: string): Slot {
  return {
    description: `the Secret ${name}`,
    read: async () => {
      const found = await api.get(name);
      const entries = Object.entries(found?.data ?? {});
      return (
        found &&
        Object.fromEntries(entries.map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]))
      );
    },
    create: (entries) => api.create(manifestOf(name, entries), { dryRun: false }),
  };
}
