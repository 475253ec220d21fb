import { withProgress } from '@svc-trust/bootstrap';
import { describeEvaluation } from './describe-evaluation';
import { Evaluation, RELEASE } from './evaluation';
import { buildAndLoad, givenImages, removeImages } from './images';
import { Namespace } from './namespace';
import { run } from './run';

const TAG = 'evaluation';

const namespace = new Namespace(process.env.CLUSTER_NAMESPACE || 'svc-trust-evaluation');

async function evaluate(
  step: <Result>(title: string, task: () => Promise<Result>) => Promise<Result>,
): Promise<void> {
  // Before the minutes that a build takes. Under k3s, kubectl may find the cluster where Helm does not.
  await Promise.all([namespace.helm(['list']), run('openssl', ['version'])]);
  const images = givenImages() ?? (await step('Building and loading the images', () => buildAndLoad(TAG)));
  const evaluation = await step('Providing an ingress, a certificate, the stores and their Secret', () =>
    Evaluation.prepare(namespace, images),
  );
  // The tag stays the same, so this is what makes a second run start the new images.
  const workload = { podAnnotations: { 'svc-trust/evaluated-at': new Date().toISOString() } };
  await step('Installing the chart', () => evaluation.install({ values: [{ workload }] }));
  await step('Running `helm test`', () => namespace.helm(['test', RELEASE, '--logs']));
  const account = await step('Issuing and verifying a credential', async () => {
    await evaluation.startBusinessSystem();
    return evaluation.runTrustLoop();
  });
  console.log(`${account}\n${describeEvaluation(evaluation)}`);
}

/** Runs `npm run evaluate` or `npm run evaluate:remove`, and returns its exit code. */
export async function main(command: string, args: string[], interrupted: AbortSignal): Promise<number> {
  if (args.length > 0)
    throw new Error(`\`${command}\` takes no arguments. docs/evaluate.md lists its variables.`);
  const step = <Result>(title: string, task: () => Promise<Result>): Promise<Result> => {
    interrupted.throwIfAborted();
    return withProgress(title, task);
  };
  console.log(`Cluster: ${(await run('kubectl', ['config', 'current-context'])).trim()}`);
  if (command === 'evaluate') await evaluate(step);
  else {
    await step(`Removing the namespace ${namespace.name} and its stores`, () => Evaluation.remove(namespace));
    if (!givenImages()) await step('Removing the images', () => removeImages(TAG));
  }
  return 0;
}
