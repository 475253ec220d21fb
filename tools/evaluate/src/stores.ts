import { fork } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { identify } from '@svc-trust/bootstrap';
import { claimDirectory, endProcess, Compose, homeDirectory, ROOT, type StoreUrls } from '@svc-trust/stack';
import type { Namespace } from './namespace';

const directoryOf = ({ name }: Namespace): string => join(homeDirectory(), 'evaluations', name);

async function stopHostStores(directory: string): Promise<void> {
  const claim = await claimDirectory(directory);
  if ('release' in claim) claim.release();
  else {
    await endProcess(identify(claim.owner));
    // If it had to be killed, the next claim ends the stores that it has left.
    await stopHostStores(directory);
  }
}

/** They outlive this command, as the release does. A second start keeps their data and their ports. */
async function startHostStores(directory: string, address: string): Promise<StoreUrls> {
  await stopHostStores(directory);
  const child = fork(join(ROOT, 'dist/evaluate-stores.js'), [directory, address], {
    detached: true,
    stdio: 'ignore',
    execArgv: [],
  });
  const answer = await new Promise<StoreUrls | string>((resolve) => {
    child.once('message', resolve).once('disconnect', () => resolve('their process has ended'));
  });
  if (child.connected) child.disconnect();
  child.unref();
  if (typeof answer === 'string') throw new Error(`The stores could not be started at ${address}: ${answer}`);
  return answer;
}

/** The stores of k8s/stores, or for a cluster that cannot pull their images, those of this machine. */
export async function provideStores(namespace: Namespace): Promise<StoreUrls> {
  const { CLUSTER_STORES_ADDRESS: address } = process.env;
  if (address) return startHostStores(directoryOf(namespace), address);
  await namespace.kubectl(['apply', '--kustomize=k8s/stores']);
  await namespace
    .kubectl(['rollout', 'status', 'statefulset', '--timeout=8m'])
    .catch(async (cause: unknown) => {
      const advice = 'If the cluster cannot pull their images, set CLUSTER_STORES_ADDRESS.';
      throw new Error(`The stores did not start. ${advice}\n${await namespace.kubectl(['get', 'pods'])}`, {
        cause,
      });
    });
  return {
    MONGODB_URL: 'mongodb://mongodb/?directConnection=true',
    REDIS_URL: 'redis://redis',
    AMQP_URL: 'amqp://evaluation:evaluation@rabbitmq',
  };
}

/** Those in the cluster go with their namespace. */
export async function removeHostStores(namespace: Namespace): Promise<void> {
  const directory = directoryOf(namespace);
  await stopHostStores(directory);
  await new Compose(directory).down({ eraseData: true });
  rmSync(directory, { recursive: true, force: true });
}
