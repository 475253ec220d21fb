import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { Agent, request } from 'undici';

interface Secret {
  data?: Record<string, string>;
}

export interface SecretsApi {
  get(name: string): Promise<Secret | undefined>;
  create(manifest: object, options: { dryRun: boolean }): Promise<void>;
}

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** In a pod, its service account is used. Elsewhere kubectl is, which knows every way to sign in to a cluster. */
export function connectToCluster(namespace: string | undefined): SecretsApi {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443', KUBECONFIG } = process.env;
  return host && !KUBECONFIG && existsSync(`${SERVICE_ACCOUNT}/token`)
    ? fromPod(`https://${isIPv6(host) ? `[${host}]` : host}:${port}`, namespace)
    : throughKubectl(namespace);
}

function fromPod(server: string, namespace: string | undefined): SecretsApi {
  const mounted = (file: string): string => readFileSync(`${SERVICE_ACCOUNT}/${file}`, 'utf8').trim();
  const url = `${server}/api/v1/namespaces/${encodeURIComponent(namespace ?? mounted('namespace'))}/secrets`;
  const dispatcher = new Agent({ connect: { ca: mounted('ca.crt') }, headersTimeout: 30_000 });
  const call = async (suffix: string, manifest?: object): Promise<Secret | undefined> => {
    const { statusCode, body } = await request(url + suffix, {
      dispatcher,
      method: manifest ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${mounted('token')}`, 'content-type': 'application/json' },
      body: manifest && JSON.stringify(manifest),
    });
    const text = await body.text();
    if (statusCode < 300) return JSON.parse(text) as Secret;
    if (statusCode === 404 && !manifest) return undefined;
    throw new Error(`Kubernetes answered ${statusCode}: ${text.slice(0, 500)}`);
  };
  return {
    get: (name) => call(`/${name}`),
    create: async (manifest, { dryRun }) => {
      await call(dryRun ? '?dryRun=All' : '', manifest);
    },
  };
}

function throughKubectl(namespace: string | undefined): SecretsApi {
  const kubectl = (args: string[], input?: string): string => {
    const all = [...(namespace ? [`--namespace=${namespace}`] : []), ...args];
    const { error, status, stdout, stderr } = spawnSync('kubectl', all, { input, encoding: 'utf8' });
    if (error)
      throw new Error(`--secret needs kubectl on PATH, or a pod's service account (${error.message})`);
    if (status !== 0) throw new Error(`kubectl failed: ${stderr.trim()}`);
    return stdout;
  };
  return {
    get: (name) => {
      const json = kubectl(['get', 'secret', name, '--ignore-not-found', '--output=json']);
      return Promise.resolve(json.trim() ? (JSON.parse(json) as Secret) : undefined);
    },
    create: (manifest, { dryRun }) => {
      kubectl(
        ['create', '--filename=-', `--dry-run=${dryRun ? 'server' : 'none'}`],
        JSON.stringify(manifest),
      );
      return Promise.resolve();
    },
  };
}
