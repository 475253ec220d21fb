import { setTimeout as sleep } from 'node:timers/promises';
import { startVerification } from '../flows';
import { succeed } from '../http';
import { percentile, printTable, show } from '../report';
import { ourVerifier } from '../setup';
import type { Bench } from './section';

const SAMPLES = 1000;
const WARM_UP = 200;

/** One client on an idle system: how long after a submission each party knows the result. */
export async function latency({ product }: Bench): Promise<void> {
  const verifier = await ourVerifier(product);
  const samples: number[][] = [];
  while (samples.length < WARM_UP + SAMPLES) {
    const { id, submit } = await startVerification(verifier, await verifier.credentials.mint());
    const webhook = new Promise(
      (resolve) =>
        (product.onWebhook = (body) => {
          if (body.includes(id)) resolve(body);
        }),
    );
    const read = succeed(`${verifier.managementUrl}/management/api/verifications/${id}?wait=30`, {
      headers: verifier.headers,
    });
    // So that the read is waiting by the time of the submission.
    await sleep(10);
    const start = performance.now();
    samples.push(
      await Promise.all([submit(), read, webhook].map((step) => step.then(() => performance.now() - start))),
    );
  }
  product.onWebhook = undefined;
  const rows = ["The wallet's answer", 'The answer to a waiting read', 'The webhook'].map((name, column) => {
    const times = samples.slice(WARM_UP).map((sample) => sample[column] ?? NaN);
    return [name, show(percentile(times, 0.5)), show(percentile(times, 0.99))];
  });
  printTable('One client', ['From the submission to', 'p50, ms', 'p99, ms'], rows);
}
