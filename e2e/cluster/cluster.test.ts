import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { Evaluation, RELEASE, run } from '@svc-trust/evaluate';
import { CORE_SERVICES, SERVICES } from '@svc-trust/stack';
import {
  expectNothingLostWhile,
  newNamespace,
  provideImages,
  replicatedCore,
  settledPods,
  startDriver,
} from './cluster';

jest.setTimeout(20 * 60_000);

const SITE_SECRET = 'the-secret-of-the-intranet';
const namespace = newNamespace();
const { kubectl, helm, list, apply } = namespace;
let evaluation, drive;

const get = (requests) => drive('get', requests);
const identities = async () =>
  (await list('secrets', '--selector=app.kubernetes.io/part-of=svc-trust')).map(({ metadata, data }) => [
    metadata.name,
    metadata.resourceVersion,
    data,
  ]);
const partners = async () => {
  const origin = `http://${RELEASE}-registry-authoring`;
  const [{ body }] = await get([{ origin, path: '/management/api/partners', key: 'OPERATOR_TOKEN' }]);
  return JSON.parse(body)
    .content.map(({ name }) => name)
    .sort();
};

const signInService = {
  enabled: true,
  config: JSON.parse(readFileSync('docs/examples/sign-in.json', 'utf8')),
  workload: {
    replicas: 1,
    extraEnv: [
      { name: 'APPLICATION_TEMPLATEREPLACEMENT_INTRANET_SECRET', value: SITE_SECRET },
      {
        name: 'APPLICATION_TEMPLATEREPLACEMENT_ISSUER_DID',
        valueFrom: { secretKeyRef: { name: `${RELEASE}-issuer`, key: 'ISSUER_ID' } },
      },
    ],
  },
};

const install = (workload = {}) =>
  evaluation.install({
    values: [
      replicatedCore(evaluation),
      {
        bootstrap: { organisation: 'Demo "$(OPERATOR_TOKEN)"' },
        workload,
        services: { 'wallet-sign-in': signInService },
        // The portal's OpenID provider is only named.
        test: { ignoredChecks: ['OIDC_ISSUER_URL'] },
      },
    ],
  });

beforeAll(async () => {
  evaluation = await Evaluation.prepare(namespace, await provideImages());
  await install();
  await evaluation.startBusinessSystem();
  drive = await startDriver(evaluation);
});

afterAll(() => Evaluation.remove(namespace));

test('the namespace enforces `restricted`, and every pod is ready in it', async () => {
  const unrestricted = apply('Pod', 'plain', { spec: { containers: [{ name: 'plain', image: 'none' }] } });
  await expect(unrestricted).rejects.toThrow(/violates PodSecurity "restricted/);
  expect(await settledPods(namespace)).toHaveLength(14);
});

test('`helm test` passes', async () => {
  const output = await helm(['test', RELEASE, '--logs']);
  for (const service of SERVICES) expect(output).toContain(`ok      ${RELEASE}-${service}`);
});

test('a service has no root, no writable files, no build tools and no service account token', async () => {
  const script =
    'id -u; touch /work/x 2>&1; command -v npm npx yarn g++ make; ls /var/run/secrets 2>&1; true';
  expect(
    (await kubectl(['exec', `deployment/${RELEASE}-issuer`, '--', 'sh', '-c', script])).split('\n'),
  ).toEqual([
    '1000',
    expect.stringContaining('Read-only file system'),
    expect.stringContaining('No such file'),
    '',
  ]);
});

test('the signing services can load the PKCS#11 addon', async () => {
  const script = 'console.log(typeof require("/app/node_modules/pkcs11js").PKCS11)';
  for (const service of ['issuer', 'trust-list', 'verifier-oid4vp'])
    expect(await kubectl(['exec', `deployment/${RELEASE}-${service}`, '--', 'node', '-e', script])).toBe(
      'function\n',
    );
});

test('the trust loop runs through the ingress over verified https, with no insecure setting', async () => {
  expect(JSON.stringify(await list('pods'))).not.toMatch(/INSECURE|NODE_TLS_REJECT/);
  const output = await evaluation.runTrustLoop();
  expect(output).toContain(`https://registry.${evaluation.domain}/api/v1/statuslist/`);
  expect(output).toMatch(/SUCCESS[^]*verification.completed[^]*credential_revoked[^]*is complete/);
});

test('a site signs a person in through the ingress', async () => {
  expect(await drive('signIn', await drive('issue'), SITE_SECRET)).toMatchObject({
    iss: `https://sign-in.${evaluation.domain}`,
    given_name: 'Sample',
  });
});

test('the ingress leads to no /management, health or metrics, even with a key', async () => {
  const routes = ['partners', 'status-list', 'trust-statements', 'webhook-endpoints'].map(
    (name) => `/management/api/${name}`,
  );
  const detours = [
    '',
    '/',
    '/oid4vci/..',
    '/oid4vci/%2e%2e',
    '/api/v1/did/../../..',
    '/api/v1/truststatements/..%2f..%2f..',
  ];
  const paths = [
    ...detours.flatMap((detour) => routes.map((route) => detour + route)),
    '/metrics',
    '/health/ready',
    '/openapi.json',
    '/docs',
  ];
  const keyFor = (host) =>
    ({ registry: 'OPERATOR_TOKEN', trust: 'TRUST_LIST_API_KEYS' })[host.split('.')[0]] ??
    'MANAGEMENT_API_KEYS';
  const answers = await get(
    evaluation.hosts.flatMap((host) =>
      paths.map((path) => ({ origin: `https://${host}`, path, key: keyFor(host) })),
    ),
  );
  expect(answers.filter(({ status }) => status !== 404 && status !== 400)).toEqual([]);
});

test("inside the cluster, /management answers 401 without a key, and the trust list to a business system's", async () => {
  const guarded = CORE_SERVICES.filter((name) => !/oid4vp|portal/.test(name));
  const answers = await get([
    ...guarded.map((name) => ({ origin: `http://${RELEASE}-${name}`, path: '/management/api/anything' })),
    {
      origin: `http://${RELEASE}-trust-list`,
      path: '/management/api/trust-statements',
      key: 'MANAGEMENT_API_KEYS',
    },
  ]);
  expect(answers.map(({ status }) => status)).toEqual(Array(6).fill(401));
});

test('inside the cluster, the images serve their API page and run the doctor', async () => {
  const paths = ['/openapi.json', '/docs', '/docs/swagger-ui-bundle.js'];
  const answers = await get(paths.map((path) => ({ origin: `http://${RELEASE}-issuer`, path })));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200]);
  expect(
    await kubectl(['exec', `deployment/${RELEASE}-issuer`, '--', 'node', '/app/main.mjs', '--doctor']),
  ).toContain('All checks passed');
});

test('a rolling upgrade fails no request, loses no webhook, and its bootstrap Job changes nothing', async () => {
  const [pods, secrets] = [await settledPods(namespace), await identities()];
  await expectNothingLostWhile(drive, async () => {
    await install({ podAnnotations: { upgraded: 'true' } });
    expect((await settledPods(namespace)).filter((name) => pods.includes(name))).toEqual([]);
  });
  const logs = await kubectl([
    'logs',
    '--selector=app.kubernetes.io/component=bootstrap',
    '--all-containers',
  ]);
  expect(logs.match(/Nothing changed/g)).toHaveLength(3);
  expect(secrets).toHaveLength(6);
  expect(await identities()).toEqual(secrets);
  expect(await partners()).toEqual(
    ['Issuer', 'Trust Anchor', 'Verifier'].map((role) => `Demo "$(OPERATOR_TOKEN)" ${role}`),
  );
});

test('deleting a pod of each service fails no request and loses no webhook', async () => {
  const pods = await settledPods(namespace);
  const doomed = CORE_SERVICES.map((service) =>
    pods.find((name) => name.startsWith(`${RELEASE}-${service}-`)),
  );
  await expectNothingLostWhile(drive, async () => {
    await kubectl(['delete', 'pod', ...doomed]);
    await settledPods(namespace);
  });
});

test('from outside the cluster, `svc-trust onboard --secret` restores a lost Secret with the same DID', async () => {
  const name = `${RELEASE}-verifier`;
  const read = () => kubectl(['get', 'secret', name, '--output=jsonpath={.data}']);
  const before = await read();
  await kubectl(['delete', 'secret', name]);
  const args = [
    'verifier',
    `--secret=${name}`,
    `--namespace=${namespace.name}`,
    `--registry-url=https://registry.${evaluation.domain}`,
    '--json',
  ];
  expect(JSON.parse(await run(process.execPath, ['dist/svc-trust.js', 'onboard', ...args]))).toMatchObject({
    outcome: 'restored',
  });
  expect(await read()).toBe(before);
});

test('the API server accepts the evaluation stores under `restricted`, and the autoscalers', async () => {
  const warnings = ['--dry-run=server', '--warnings-as-errors'];
  expect(await kubectl(['apply', '--kustomize=k8s/stores', ...warnings])).toContain(
    'statefulset.apps/rabbitmq',
  );
  const monitoring = ['serviceMonitor', 'alerts'].map((name) => `--set=monitoring.${name}.enabled=false`);
  const production = await helm([
    'template',
    'other',
    'charts/svc-trust',
    '--no-hooks',
    '--values=k8s/values/production.yaml',
    ...monitoring,
  ]);
  expect(await kubectl(['apply', '--filename=-', ...warnings], production)).toContain(
    'horizontalpodautoscaler',
  );
});
