// One installation by `npm run evaluate`, through the faults that a platform team must see, and a restore.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { Evaluation, ownNamespaces, provideIngress, RELEASE, run } from '@svc-trust/evaluate';
import { LEAVES, PkiFolder, ROOTS } from '@svc-trust/pki';
import { homeDirectory } from '@svc-trust/stack';
import { eventually, scratchDirectory, sleep } from '@svc-trust/testing';
import { newNamespace, provideImages, startDriver } from './cluster';

jest.setTimeout(20 * 60_000);

const CHART = 'charts/svc-trust';
const COLLECTIONS = ['issuer_offers', 'verifications', 'webhook_deliveries', 'webhook_endpoints'];
const REVOKED = 'credential_revoked';
const namespace = newNamespace();
const { kubectl, helm, list } = namespace;
let evaluation, drive, printed, mongodbUrl;

const npmRun = async (script) => {
  const { registry, tag } = await provideImages();
  const variables = [
    `CLUSTER_NAMESPACE=${namespace.name}`,
    `CLUSTER_IMAGES=${registry}`,
    `CLUSTER_IMAGE_TAG=${tag}`,
  ];
  return run('env', [...variables, 'npm', 'run', script]);
};
const secret = async (name, key) =>
  atob(await kubectl(['get', 'secret', name, `--output=jsonpath={.data.${key}}`]));
const patch = (object, changes) => kubectl(['patch', object, `--patch=${JSON.stringify(changes)}`]);
const upgrade = (...flags) => helm(['upgrade', RELEASE, CHART, '--reuse-values', ...flags]);
const helmTest = (release = RELEASE) => helm(['test', release, '--logs']);
const failedChecks = () =>
  helmTest().then(
    () => [],
    ({ message }) => message.match(/(?<=^ {2}FAIL {2}).*/gm),
  );

async function failedChecksWithSecret(name, key, value) {
  const before = await secret(name, key);
  await patch(`secret/${name}`, { stringData: { [key]: value } });
  return failedChecks().finally(() => patch(`secret/${name}`, { stringData: { [key]: before } }));
}

const bootstrapLog = (release, pattern) =>
  eventually(async () => {
    await sleep(1000);
    const selector = `--selector=app.kubernetes.io/component=bootstrap,app.kubernetes.io/instance=${release}`;
    expect(await kubectl(['logs', selector, '--all-containers'])).toMatch(pattern);
  }, 120_000);

/** The image of k8s/stores has MongoDB's tools. */
const mongoTool = (tool, ...args) =>
  process.env.CLUSTER_STORES_ADDRESS
    ? run(tool, [`--uri=${mongodbUrl}`, ...args])
    : kubectl(['exec', 'statefulset/mongodb', '--', tool, ...args]);

beforeAll(async () => {
  printed = await npmRun('evaluate');
  evaluation = new Evaluation(namespace, await provideImages(), await provideIngress());
  [drive, mongodbUrl] = await Promise.all([startDriver(evaluation), secret('svc-trust', 'MONGODB_URL')]);
});

afterAll(() => Evaluation.remove(namespace));

test('`npm run evaluate` ends with a verified credential and the addresses', () => {
  expect(printed).toMatch(/SUCCESS[^]*The trust loop is complete/);
  expect(printed).toContain(`https://issuer.${evaluation.domain}`);
});

describe('`helm test`', () => {
  test('sends an event to the dispatcher, and stores nothing', async () => {
    const count = () => drive('countDocuments', mongodbUrl, COLLECTIONS);
    const before = await count();
    expect((await helmTest()).match(/a dispatcher has confirmed an event/g)).toHaveLength(3);
    expect([await count(), before > 0]).toEqual([before, true]);
  });

  test('names a registry whose ingress answers 404', async () => {
    const [{ spec }] = await list('ingresses');
    const route = (rules) => patch(`ingress/${RELEASE}`, { spec: { rules } });
    await route(spec.rules.filter(({ host }) => !host.startsWith('registry.')));
    const failed = await failedChecks().finally(() => route(spec.rules));
    expect(failed).toContainEqual(expect.stringMatching(/^EXTERNAL_URL: .*404/));
    expect(failed).toContainEqual(expect.stringMatching(/^ISSUER_ID: .*404/));
  });

  test('names wrong DATA_ENCRYPTION_KEYS', async () => {
    expect(
      await failedChecksWithSecret('svc-trust', 'DATA_ENCRYPTION_KEYS', btoa('k'.repeat(32))),
    ).toContainEqual(expect.stringContaining('DATA_ENCRYPTION_KEYS: it opens none of the stored data'));
  });

  test('names wrong registry credentials', async () => {
    expect(
      await failedChecksWithSecret(`${RELEASE}-issuer`, 'SVC_STATUS_REGISTRY_CUSTOMER_SECRET', 'wrong'),
    ).toEqual([expect.stringMatching(/^registry credentials: .*key or secret is wrong/)]);
  });
});

test('a verifier with a certificate and no DID is installed by itself, and verifies', async () => {
  // The portal is off, so its name is free.
  const host = `portal.${evaluation.domain}`;
  const pki = await PkiFolder.create(scratchDirectory(), {
    organisation: 'Shop',
    country: 'ZZ',
    dnsNames: [host],
  });
  const files = [`--cert=${pki.pathOf(LEAVES.reader, 'pem')}`, `--key=${pki.pathOf(LEAVES.reader, 'key')}`];
  await kubectl(['create', 'secret', 'tls', 'verifier-certificate', ...files]);
  const { image, extraCaCerts, ingress, workload } = JSON.parse(
    await helm(['get', 'values', RELEASE, '--output=json']),
  );
  const settings = { STORE_NAMESPACE: 'shop' };
  const values = {
    ...{ image, extraCaCerts, ingress, workload: { ...workload, drainDelaySeconds: 0 } },
    registries: { anyPublicHost: false, acceptedHosts: [`registry.${evaluation.domain}`] },
    services: {
      'verifier-management': { settings },
      'verifier-oid4vp': { host, settings, trustedLists: null },
    },
  };
  await helm(
    ['install', 'shop', CHART, '--values=k8s/values/eu-verifier.yaml', '--values=-', '--wait'],
    JSON.stringify(values),
  );
  expect((await helmTest('shop')).match(/^ok .*/gm)).toHaveLength(2);
  const authority = readFileSync(pki.pathOf(ROOTS.reader, 'pem'), 'utf8');
  expect(
    await drive('presentToCertified', await drive('issue'), 'http://shop-verifier-management', authority),
  ).toEqual([expect.stringMatching(/^x509_hash:/), 'SUCCESS']);
  await helm(['uninstall', 'shop']);
});

test('the restore drill, after `helm test` has named an empty database', async () => {
  const archive = `--archive=${process.env.CLUSTER_STORES_ADDRESS ? scratchDirectory() : '/tmp'}/backup`;
  const [kept, revoked] = [await drive('issue'), await drive('issue')];
  await mongoTool('mongodump', '--oplog', archive);
  await drive('revoke', revoked);
  const unrecorded = await drive('issue');

  await drive('dropDatabases', mongodbUrl);
  expect(await failedChecks()).toContainEqual(expect.stringMatching(/^ISSUER_ID: .*404/));

  await upgrade('--set-json=services.issuer.workload.autoscaling={"enabled": true, "minReplicas": 2}');
  await eventually(async () =>
    expect(
      (await list('deployments', '--selector=app.kubernetes.io/component=issuer'))[0].spec.replicas,
    ).toBe(2),
  );
  const services = `--selector=app.kubernetes.io/instance=${RELEASE},app.kubernetes.io/component notin (test,bootstrap)`;
  expect(await list('pods', services)).not.toEqual([]);
  await upgrade('--set=stopped=true');
  await kubectl(['wait', 'pods', '--for=delete', '--timeout=3m', services]);
  expect(await list('pods', services)).toEqual([]);
  await mongoTool('mongorestore', '--oplogReplay', '--drop', archive);
  await upgrade('--set=stopped=false', '--wait', '--wait-for-jobs');

  await drive('closeStatusLists');
  await drive('revoke', revoked);
  await drive('revokeUnrecorded', unrecorded);
  expect(await drive('verify', kept, null)).toBe('SUCCESS');
  for (const id of [revoked, unrecorded]) expect(await drive('verify', id, REVOKED)).toBe('FAILED');
  expect(await drive('verify', await drive('issue'), null)).toBe('SUCCESS');
  expect(await failedChecks()).toEqual([]);
});

test('neither a new release name nor lost Secrets make a second DID', async () => {
  const refusal = new RegExp(`has a DID already: ${await secret(`${RELEASE}-issuer`, 'ISSUER_ID')}`);
  const values = await helm(['get', 'values', RELEASE, '--output=json']);
  await helm(['install', 'other', CHART, '--values=-', '--set=ingress.enabled=false'], values);
  await bootstrapLog('other', refusal);
  await helm(['uninstall', 'other']);
  await kubectl(['delete', 'secret', `${RELEASE}-issuer`, `${RELEASE}-issuer-owner`]);
  await upgrade();
  await bootstrapLog(RELEASE, refusal);
  expect(await failedChecks()).toContainEqual(expect.stringMatching(/^settings: ISSUER_ID/));
  expect((await list('secrets')).filter(({ metadata }) => metadata.name.includes('issuer'))).toEqual([]);
});

test('`npm run evaluate:remove` removes the namespace and the stores', async () => {
  await npmRun('evaluate:remove');
  expect(await ownNamespaces()).not.toContain(namespace.name);
  expect(existsSync(join(homeDirectory(), 'evaluations', namespace.name))).toBe(false);
});
