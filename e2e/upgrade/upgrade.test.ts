// From the chart and the images of a release to today's, on a real cluster.
import { afterAll, expect, jest, test } from '@jest/globals';
import { buildAndLoad, Evaluation, RELEASE, run } from '@svc-trust/evaluate';
import { scratchDirectory } from '@svc-trust/testing';
import {
  expectNothingLostWhile,
  newNamespace,
  provideImages,
  replicatedCore,
  settledPods,
  startDriver,
} from '../cluster/cluster';

jest.setTimeout(40 * 60_000);

const from = process.env.UPGRADE_FROM || '3dcc6f4';
const namespace = newNamespace();

afterAll(() => Evaluation.remove(namespace));

test(`an upgrade from ${from} fails no request, and earlier credentials verify and can be revoked`, async () => {
  const checkout = scratchDirectory();
  await run('git', ['clone', '--quiet', '--no-checkout', '.', checkout]);
  await run('git', ['-C', checkout, 'checkout', '--quiet', from]);
  const image = await buildAndLoad(from, checkout);
  const evaluation = await Evaluation.prepare(namespace, await provideImages());
  await evaluation.install({
    chart: `${checkout}/charts/svc-trust`,
    values: [replicatedCore(evaluation), { image }],
  });
  await evaluation.startBusinessSystem();
  const drive = await startDriver(evaluation);
  await drive('vouch');
  const [kept, revoked] = [await drive('issue'), await drive('issue')];
  await drive('revoke', revoked);
  const pods = await settledPods(namespace);

  await expectNothingLostWhile(drive, async () => {
    // The portal's OpenID provider is only named.
    await evaluation.install({
      values: [replicatedCore(evaluation), { test: { ignoredChecks: ['OIDC_ISSUER_URL'] } }],
    });
    expect((await settledPods(namespace)).filter((name) => pods.includes(name))).toEqual([]);
  });

  expect(await drive('verify', kept, null)).toBe('SUCCESS');
  await drive('revoke', kept);
  for (const id of [kept, revoked]) expect(await drive('verify', id, 'credential_revoked')).toBe('FAILED');
  expect(await namespace.helm(['test', RELEASE])).toContain('Succeeded');
});
