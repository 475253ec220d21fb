import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { CORE_SERVICES } from '@svc-trust/stack';
import { eventually, sleep } from '@svc-trust/testing';
import {
  create,
  DOMAIN,
  drive,
  helm,
  HOSTS,
  install,
  kubectl,
  list,
  NAMESPACE,
  prepareNamespace,
  RELEASE,
  run,
  startDriver,
  underTraffic,
} from './cluster';

jest.setTimeout(20 * 60_000);

const servicePods = () => list('pods', `--selector=app.kubernetes.io/component in (${CORE_SERVICES.join()})`);
const get = async (requests) => JSON.parse(await drive('get', JSON.stringify(requests)));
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

/** Waits until each service has two ready pods that never crashed, and no other. */
const settledPods = () =>
  eventually(async () => {
    await sleep(1000);
    const pods = await servicePods();
    const states = pods.map(({ metadata, status }) => {
      const [{ name, ready, restartCount }] = status.containerStatuses ?? [{}];
      return `${name} ${ready && !metadata.deletionTimestamp} ${restartCount}`;
    });
    expect(states.sort()).toEqual(
      [...CORE_SERVICES, ...CORE_SERVICES].map((name) => `${name} true 0`).sort(),
    );

    return pods.map(({ metadata }) => metadata.name);
  }, 240_000);

function expectNothingLost({ rounds, webhooks, failures, lost }) {
  process.stderr.write(`${rounds} rounds of issue, verify, revoke and verify; ${webhooks} webhooks\n`);
  expect({ failures, lost }).toEqual({ failures: [], lost: [] });
  expect(rounds).toBeGreaterThan(2);
}

beforeAll(async () => {
  await prepareNamespace();
  await install().catch(async (error) => {
    throw new Error(`${error.message}\n${await kubectl(['get', 'pods,events'])}`);
  });
  await startDriver();
});

afterAll(() => run('kubectl', ['delete', 'namespace', NAMESPACE, '--ignore-not-found', '--timeout=5m']));

test('the namespace enforces `restricted`, and every pod is ready in it', async () => {
  const unrestricted = create('Pod', 'plain', { spec: { containers: [{ name: 'plain', image: 'none' }] } });
  await expect(unrestricted).rejects.toThrow(/violates PodSecurity "restricted/);
  expect(await settledPods()).toHaveLength(14);
});

test('`helm test` passes', async () => {
  const output = await helm(['test', RELEASE, '--logs']);
  for (const service of CORE_SERVICES) expect(output).toContain(`ok      ${RELEASE}-${service}`);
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
  const output = await drive('loop');
  expect(output).toContain(`https://registry.${DOMAIN}/api/v1/statuslist/`);
  expect(output).toMatch(/SUCCESS[^]*verification.completed[^]*credential_revoked[^]*is complete/);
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
    HOSTS.flatMap((host) => paths.map((path) => ({ origin: `https://${host}`, path, key: keyFor(host) }))),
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
  for (const service of CORE_SERVICES.filter((name) => name !== 'partner-portal'))
    expect(
      await kubectl(['exec', `deployment/${RELEASE}-${service}`, '--', 'node', '/app/main.mjs', '--doctor']),
    ).toContain('All checks passed');
});

test('a rolling upgrade fails no request, loses no webhook, and its bootstrap Job changes nothing', async () => {
  const [pods, secrets] = [await settledPods(), await identities()];
  const report = await underTraffic(async () => {
    await install({ podAnnotations: { upgraded: 'true' } });
    expect((await settledPods()).filter((name) => pods.includes(name))).toEqual([]);
  });
  expectNothingLost(report);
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
  const pods = await settledPods();
  const doomed = CORE_SERVICES.map((service) =>
    pods.find((name) => name.startsWith(`${RELEASE}-${service}-`)),
  );
  const report = await underTraffic(async () => {
    await kubectl(['delete', 'pod', ...doomed]);
    await settledPods();
  });
  expectNothingLost(report);
});

test('from outside the cluster, `svc-trust onboard --secret` restores a lost Secret with the same DID', async () => {
  const name = `${RELEASE}-verifier`;
  const read = () => kubectl(['get', 'secret', name, '--output=jsonpath={.data}']);
  const before = await read();
  await kubectl(['delete', 'secret', name]);
  const args = [
    'verifier',
    `--secret=${name}`,
    `--namespace=${NAMESPACE}`,
    `--registry-url=https://registry.${DOMAIN}`,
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
