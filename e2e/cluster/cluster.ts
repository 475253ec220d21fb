import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { scratchDirectory, TcpProxy, testRun } from '@svc-trust/testing';

const { CLUSTER_IMAGES, CLUSTER_IMAGE_TAG, CLUSTER_INGRESS_IP, CLUSTER_STORES_ADDRESS, CLUSTER_VALUES } =
  process.env;

export const RELEASE = 'svc';
export const NAMESPACE = `svc-trust-test-${randomBytes(3).toString('hex')}`;
export const DOMAIN = `${NAMESPACE}.test`;
export const HOSTS = ['registry', 'issuer', 'verifier', 'trust', 'portal'].map((name) => `${name}.${DOMAIN}`);

const hostAliases = CLUSTER_INGRESS_IP ? [{ ip: CLUSTER_INGRESS_IP, hostnames: HOSTS }] : [];
const token = () => randomBytes(32).toString('base64');

export async function run(command, args, input = '') {
  const running = promisify(execFile)(command, args, { maxBuffer: 64 << 20 });
  running.child.stdin.on('error', () => undefined).end(input);
  return (await running).stdout;
}

export const kubectl = (args, input) => run('kubectl', [`--namespace=${NAMESPACE}`, ...args], input);
export const helm = (args, input) => run('helm', [`--namespace=${NAMESPACE}`, ...args], input);
export const list = async (...args) => JSON.parse(await kubectl(['get', ...args, '--output=json'])).items;
export const create = (kind, name, rest, labels = {}) =>
  kubectl(
    ['create', '--filename=-'],
    JSON.stringify({ apiVersion: 'v1', kind, metadata: { name, labels }, ...rest }),
  );

/** The stores of k8s/stores, or for a cluster that cannot pull their images, those of this machine. */
async function provideStores() {
  if (CLUSTER_STORES_ADDRESS) {
    const exposed = Object.entries(testRun().stores).map(async ([name, url]) => [
      name,
      (await TcpProxy.to(url, CLUSTER_STORES_ADDRESS)).url,
    ]);
    return Object.fromEntries(await Promise.all(exposed));
  }
  await kubectl(['apply', '--kustomize=k8s/stores']);
  await kubectl(['rollout', 'status', 'statefulset', '--timeout=8m']);
  return {
    MONGODB_URL: 'mongodb://mongodb/?directConnection=true',
    REDIS_URL: 'redis://redis',
    AMQP_URL: 'amqp://evaluation:evaluation@rabbitmq',
  };
}

async function provideCertificate() {
  const [key, cert] = ['key', 'cert'].map((name) => join(scratchDirectory(), name));
  const request = `req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -addext subjectAltName=DNS:*.${DOMAIN}`;
  await run('openssl', [...request.split(' '), '-keyout', key, '-out', cert]);
  await kubectl(['create', 'secret', 'tls', 'svc-trust-tls', `--key=${key}`, `--cert=${cert}`]);
  await kubectl(['create', 'configmap', 'ca', `--from-file=ca.crt=${cert}`]);
}

/** What a platform team has before `helm install`. */
export async function prepareNamespace() {
  if (!CLUSTER_IMAGES || !CLUSTER_IMAGE_TAG)
    throw new Error(
      'Set CLUSTER_IMAGES and CLUSTER_IMAGE_TAG to the registry and tag of images that the cluster can pull.',
    );
  const namespace = readFileSync('k8s/namespace/namespace.yaml', 'utf8');
  await kubectl(['create', '--filename=-'], namespace.replace('name: svc-trust', `name: ${NAMESPACE}`));
  await provideCertificate();
  const secrets = [
    'DATA_ENCRYPTION_KEYS',
    'MANAGEMENT_API_KEYS',
    'TRUST_LIST_API_KEYS',
    'OPERATOR_TOKEN',
    'OIDC_CLIENT_SECRET',
  ];
  await create('Secret', 'svc-trust', {
    stringData: { ...(await provideStores()), ...Object.fromEntries(secrets.map((name) => [name, token()])) },
  });
}

/** The evaluation values, with all seven services and the default of two replicas. */
export function install(workload = {}) {
  const oidc = {
    issuerUrl: `https://login.${DOMAIN}`,
    clientId: 'portal',
    operatorClaim: 'roles',
    operatorClaimValue: 'operator',
  };
  const values = {
    image: { registry: CLUSTER_IMAGES, tag: CLUSTER_IMAGE_TAG },
    domain: DOMAIN,
    extraCaCerts: { configMap: 'ca' },
    bootstrap: { organisation: 'Demo "$(OPERATOR_TOKEN)"' },
    workload: { replicas: 2, hostAliases, ...workload },
    services: {
      'partner-portal': { enabled: true, oidc },
      'webhook-dispatcher': { settings: { WEBHOOK_ALLOWED_HOSTS: 'business-system' } },
    },
  };
  const files = ['k8s/values/evaluation.yaml', '-', ...(CLUSTER_VALUES ? [CLUSTER_VALUES] : [])];
  const args = [
    'upgrade',
    '--install',
    RELEASE,
    'charts/svc-trust',
    '--wait',
    '--wait-for-jobs',
    '--timeout=8m',
  ];
  return helm([...args, ...files.map((file) => `--values=${file}`)], JSON.stringify(values));
}

export async function startDriver() {
  const labels = { 'svc-trust/client': 'true' };
  const fromSecret = (name, key) => ({ name: key, valueFrom: { secretKeyRef: { name, key } } });
  const container = {
    name: 'driver',
    image: `${CLUSTER_IMAGES}/cli:${CLUSTER_IMAGE_TAG}`,
    imagePullPolicy: 'IfNotPresent',
    command: ['sleep', '3600'],
    env: [
      ...Object.entries({ DOMAIN, RELEASE, NODE_EXTRA_CA_CERTS: '/ca/ca.crt' }).map(([name, value]) => ({
        name,
        value,
      })),
      ...['MANAGEMENT_API_KEYS', 'TRUST_LIST_API_KEYS', 'OPERATOR_TOKEN'].map((key) =>
        fromSecret('svc-trust', key),
      ),
      fromSecret(`${RELEASE}-issuer`, 'ISSUER_ID'),
      fromSecret(`${RELEASE}-trust-anchor`, 'TRUST_ANCHOR_DID'),
    ],
    volumeMounts: [{ name: 'ca', mountPath: '/ca' }],
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  };
  const spec = {
    hostAliases,
    terminationGracePeriodSeconds: 0,
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
    containers: [container],
    volumes: [{ name: 'ca', configMap: { name: 'ca' } }],
  };
  await create('Pod', 'driver', { spec }, labels);
  await create('Service', 'business-system', { spec: { selector: labels, ports: [{ port: 8000 }] } });
  const folder = scratchDirectory();
  await run(process.execPath, ['tools/bootstrap/bundle-standalone.js', 'e2e/cluster/driver.ts', folder]);
  await kubectl(['wait', 'pod/driver', '--for=condition=Ready', '--timeout=3m']);
  await kubectl(
    ['exec', '--stdin', 'driver', '--', 'sh', '-c', 'cat > driver.mjs'],
    readFileSync(join(folder, 'main.mjs')),
  );
}

const DRIVER = ['driver', '--', 'node', 'driver.mjs'];

export const drive = (...args) => kubectl(['exec', ...DRIVER, ...args]);

/** Runs a disturbance under steady traffic, and returns what the traffic saw. */
export async function underTraffic(disturb) {
  const child = spawn('kubectl', [`--namespace=${NAMESPACE}`, 'exec', '--stdin', ...DRIVER, 'traffic'], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });

  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  try {
    if ((await lines.next()).value !== 'running') throw new Error('the traffic did not start');
    await disturb();
  } finally {
    child.stdin.end();
  }
  return JSON.parse((await lines.next()).value);
}
