import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, jest, test } from '@jest/globals';
import { Evaluation, provideIngress, run } from '@svc-trust/evaluate';
import { standInCheckout, walkThrough } from '@svc-trust/testing';
import { newNamespace, provideImages } from './cluster';

jest.setTimeout(20 * 60_000);

const namespace = newNamespace();
afterAll(() => Evaluation.remove(namespace));

test('docs/guides/production.md works as written, given what its first step names', async () => {
  await namespace.claim();
  const evaluation = new Evaluation(namespace, await provideImages(), await provideIngress());
  const stores = await evaluation.provideSurroundings();
  const cwd = standInCheckout();
  const small = { replicas: 1, resources: { requests: { cpu: '25m' } } };
  const { workload, ...values } = evaluation.clusterValues;
  writeFileSync(
    join(cwd, 'my-cluster.yaml'),
    JSON.stringify({ ...values, workload: { ...workload, ...small } }),
  );

  const KUBECONFIG = join(cwd, 'kubeconfig');
  writeFileSync(KUBECONFIG, await run('kubectl', ['config', 'view', '--minify', '--flatten']), {
    mode: 0o600,
  });
  const setContext = ['config', 'set-context', '--current', `--namespace=${namespace.name}`];
  await run('kubectl', [`--kubeconfig=${KUBECONFIG}`, ...setContext]);

  const { images, domain: DOMAIN } = evaluation;
  const env = { ...stores, KUBECONFIG, DOMAIN, IMAGES: images.registry, TAG: images.tag };
  await walkThrough('docs/guides/production.md', { cwd, env, timeout: 15 * 60_000 });
});
