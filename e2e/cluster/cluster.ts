import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { expect } from '@jest/globals';
import { buildAndLoad, givenImages, Namespace } from '@svc-trust/evaluate';
import { CORE_SERVICES } from '@svc-trust/stack';
import { eventually, sleep, testRun } from '@svc-trust/testing';

export const newNamespace = () => new Namespace(`svc-trust-test-${randomBytes(3).toString('hex')}`);

/** Built and loaded once for all files of a run, by the first that asks. */
export async function provideImages() {
  const note = join(testRun().directory, 'images.json');
  if (mkdirSync(`${note}.lock`, { recursive: true })) {
    const images = givenImages() ?? (await buildAndLoad('test').catch(({ message }) => ({ error: message })));
    writeFileSync(note, JSON.stringify(images));
  }
  const { error, ...images } = await eventually(() => JSON.parse(readFileSync(note, 'utf8')), 15 * 60_000);
  if (error) throw new Error(error);
  return images;
}

/** With the evaluation's values, these give the seven core services, and the default of two replicas. */
export const replicatedCore = ({ domain }) => ({
  workload: { replicas: 2 },
  services: {
    'partner-portal': {
      enabled: true,
      oidc: {
        issuerUrl: `https://login.${domain}`,
        clientId: 'portal',
        operatorClaim: 'roles',
        operatorClaimValue: 'operator',
      },
    },
  },
});

/** Waits until each core service has two ready pods that never crashed, and no other. Returns their names. */
export const settledPods = ({ list }) =>
  eventually(async () => {
    await sleep(1000);
    const pods = await list('pods', `--selector=app.kubernetes.io/component in (${CORE_SERVICES.join()})`);
    const states = pods.map(({ metadata, status }) => {
      const [{ name, ready, restartCount }] = status.containerStatuses ?? [{}];
      return `${name} ${ready && !metadata.deletionTimestamp} ${restartCount}`;
    });
    expect(states.sort()).toEqual(
      [...CORE_SERVICES, ...CORE_SERVICES].map((name) => `${name} true 0`).sort(),
    );
    return pods.map(({ metadata }) => metadata.name);
  }, 240_000);

/** Starts driver.ts in the business system's pod. Returns a function that calls its commands, one at a time. */
export async function startDriver(evaluation) {
  const command = await evaluation.upload('e2e/cluster/driver.ts', 'driver');
  const child = spawn(
    'kubectl',
    [`--namespace=${evaluation.namespace.name}`, 'exec', '--stdin', ...command],
    {
      stdio: ['pipe', 'pipe', 'inherit'],
    },
  );
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  return async (...call) => {
    child.stdin.write(`${JSON.stringify(call)}\n`);
    const { result, error } = JSON.parse((await answers.next()).value ?? '{"error": "the driver has ended"}');
    if (error) throw new Error(error);
    return result;
  };
}

/** Runs a disturbance under steady traffic that never retries. */
export async function expectNothingLostWhile(drive, disturb) {
  await drive('startTraffic');
  let report;
  try {
    await disturb();
  } finally {
    report = await drive('stopTraffic');
  }
  const { rounds, webhooks, failures, lost } = report;
  process.stderr.write(`${rounds} rounds of issue, verify, revoke and verify; ${webhooks} webhooks\n`);
  expect({ failures, lost }).toEqual({ failures: [], lost: [] });
  expect(rounds).toBeGreaterThan(2);
}
