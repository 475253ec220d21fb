import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '@svc-trust/encoding';
import type { StoreUrls } from '@svc-trust/stack';
import { BUSINESS_SYSTEM, businessSystemPod, CLIENT_LABELS } from './business-system/pod';
import type { Images } from './images';
import { type IngressController, provideIngress, removeIngress } from './ingress';
import type { Namespace } from './namespace';
import { inTemporaryFolder, run } from './run';
import { provideCertificate, provideSecret } from './secrets';
import { provideStores, removeHostStores } from './stores';

export const RELEASE = 'svc';

const HOST_NAMES = ['registry', 'issuer', 'verifier', 'trust', 'portal', 'sign-in'];
const RESTRICTED = {
  'pod-security.kubernetes.io/enforce': 'restricted',
  'pod-security.kubernetes.io/warn': 'restricted',
};

export interface InstallOptions {
  /** Each goes over the evaluation's values, and over those before it. */
  values?: object[];
  chart?: string;
}

/** An installation that needs nothing of its cluster: no image registry, no DNS and no certificate. */
export class Evaluation {
  readonly domain: string;
  readonly hosts: string[];

  constructor(
    readonly namespace: Namespace,
    readonly images: Images,
    readonly ingress: IngressController,
  ) {
    this.domain = `${namespace.name}.test`;
    this.hosts = HOST_NAMES.map((name) => `${name}.${this.domain}`);
  }

  static async prepare(namespace: Namespace, images: Images): Promise<Evaluation> {
    await namespace.claim(RESTRICTED);
    const evaluation = new Evaluation(namespace, images, await provideIngress());
    await provideSecret(namespace, await evaluation.provideSurroundings());
    return evaluation;
  }

  static async remove(namespace: Namespace): Promise<void> {
    try {
      await namespace.remove();
      await removeIngress();
    } finally {
      await removeHostStores(namespace);
    }
  }

  /** A certificate and the stores, which a real platform has already. */
  async provideSurroundings(): Promise<StoreUrls> {
    await provideCertificate(this.namespace, this.domain);
    return provideStores(this.namespace);
  }

  /** The chart's values that fit it to this cluster. */
  get clusterValues(): object {
    return {
      image: this.images,
      domain: this.domain,
      extraCaCerts: { configMap: 'ca' },
      ingress: { className: this.ingress.className },
      workload: { hostAliases: this.hostAliases },
    };
  }

  private get hostAliases(): object[] {
    return this.ingress.address ? [{ ip: this.ingress.address, hostnames: this.hosts }] : [];
  }

  /** Installs or upgrades the chart with k8s/values/evaluation.yaml. */
  async install({ values = [], chart = 'charts/svc-trust' }: InstallOptions = {}): Promise<void> {
    const own = {
      ...this.clusterValues,
      services: { 'webhook-dispatcher': { settings: { WEBHOOK_ALLOWED_HOSTS: BUSINESS_SYSTEM } } },
    };
    const files = ['k8s/values/evaluation.yaml', '-', process.env.CLUSTER_VALUES].filter(Boolean);
    const args = [
      'upgrade',
      '--install',
      RELEASE,
      chart,
      '--wait',
      '--wait-for-jobs',
      '--timeout=8m',
      ...files.map((file) => `--values=${String(file)}`),
    ];
    // Helm merges the documents of one file in their order.
    const documents = [own, ...values].map((each) => JSON.stringify(each)).join('\n---\n');
    await this.namespace.helm(args, documents).catch(async (cause: unknown) => {
      throw new Error(`${messageOf(cause)}\n${await this.namespace.kubectl(['get', 'pods,events'])}`, {
        cause,
      });
    });
  }

  async startBusinessSystem(): Promise<void> {
    const { kubectl, apply } = this.namespace;
    await kubectl(['delete', 'pod', BUSINESS_SYSTEM, '--ignore-not-found']);
    const spec = businessSystemPod(this.images, RELEASE, this.domain, this.hostAliases);
    await apply('Pod', BUSINESS_SYSTEM, { spec }, CLIENT_LABELS);
    await apply('Service', BUSINESS_SYSTEM, { spec: { selector: CLIENT_LABELS, ports: [{ port: 8000 }] } });
    await kubectl(['wait', `pod/${BUSINESS_SYSTEM}`, '--for=condition=Ready', '--timeout=3m']);
  }

  /** Copies a program into the business system's pod, and returns what `kubectl exec` takes to run it. */
  upload(source: string, name: string): Promise<string[]> {
    return inTemporaryFolder(async (folder) => {
      await run(process.execPath, ['tools/bootstrap/bundle-standalone.js', source, folder]);
      const write = ['sh', '-c', 'cat >"$0"', `${name}.mjs`];
      await this.namespace.kubectl(
        ['exec', '--stdin', BUSINESS_SYSTEM, '--', ...write],
        await readFile(join(folder, 'main.mjs')),
      );
      return [BUSINESS_SYSTEM, '--', 'node', `${name}.mjs`];
    });
  }

  /** Issues, verifies and revokes a credential, and returns the account of it. */
  async runTrustLoop(): Promise<string> {
    return this.namespace.kubectl([
      'exec',
      ...(await this.upload('tools/evaluate/src/business-system/main.ts', 'trust-loop')),
    ]);
  }
}
