import { run } from './run';

export interface KubernetesObject {
  metadata: { name: string; labels?: Record<string, string>; annotations?: Record<string, string> };
}

const OURS = 'svc-trust/evaluation';

export async function listInCluster<Item = KubernetesObject>(...args: string[]): Promise<Item[]> {
  return (JSON.parse(await run('kubectl', ['get', ...args, '--output=json'])) as { items: Item[] }).items;
}

/** The namespaces that evaluations have made. Nothing else is ever changed or removed. */
export async function ownNamespaces(): Promise<string[]> {
  return (await listInCluster('namespaces', `--selector=${OURS}`)).map(({ metadata }) => metadata.name);
}

/** One namespace of the current kubeconfig's cluster. */
export class Namespace {
  constructor(readonly name: string) {}

  readonly kubectl = (args: string[], input?: string | Buffer): Promise<string> =>
    run('kubectl', [`--namespace=${this.name}`, ...args], input);

  readonly helm = (args: string[], input?: string): Promise<string> =>
    run('helm', [`--namespace=${this.name}`, ...args], input);

  readonly list = (...args: string[]): Promise<KubernetesObject[]> =>
    listInCluster(`--namespace=${this.name}`, ...args);

  readonly apply = (kind: string, name: string, rest: object, labels: object = {}): Promise<string> =>
    this.kubectl(
      ['apply', '--server-side', '--filename=-'],
      JSON.stringify({ apiVersion: 'v1', kind, metadata: { name, labels }, ...rest }),
    );

  async has(kind: string, name: string): Promise<boolean> {
    return (await this.kubectl(['get', kind, name, '--ignore-not-found', '--output=name'])) !== '';
  }

  async isOurs(): Promise<boolean> {
    return (await ownNamespaces()).includes(this.name);
  }

  async claim(labels: Record<string, string> = {}): Promise<void> {
    if (!(await this.isOurs()) && (await this.has('namespace', this.name)))
      throw new Error(
        `The namespace ${this.name} exists, and no evaluation has made it. It is left as it is.`,
      );
    await this.apply('Namespace', this.name, {}, { ...labels, [OURS]: 'true' });
  }

  async remove(): Promise<void> {
    if (!(await this.isOurs())) return;
    // Nothing here needs to drain, and the namespace would wait for that.
    await this.kubectl(['delete', 'deployments,statefulsets,jobs', '--all']);
    await this.kubectl(['delete', 'pods', '--all', '--now']);
    await run('kubectl', ['delete', 'namespace', this.name, '--timeout=5m']);
  }
}
