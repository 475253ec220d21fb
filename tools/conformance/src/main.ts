import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { claimDirectory, homeDirectory, Ports, SERVICES, startStores, Supervisor } from '@svc-trust/stack';
import { startIssuer } from './issuer/issuer';
import { runIssuerPlans } from './issuer/run-plans';
import { type Outcome, print } from './outcome';
import { Suite } from './suite';
import { runVerifierPlans } from './verifier/run-plan';
import { startVerifier } from './verifier/verifier';

const ROLES = ['verifier', 'issuer'];

/** `npm run conformance -- <the suite's URL> [verifier | issuer]`. Returns the exit code. */
export async function main(_command: string, args: string[], signal: AbortSignal): Promise<number> {
  const { positionals, values } = parseArgs({
    args,
    allowPositionals: true,
    options: { only: { type: 'string', default: '' } },
  });
  const [url = '', ...named] = positionals;
  const roles = named.length > 0 ? named : ROLES;
  if (!/^https?:\/\//.test(url) || roles.some((role) => !ROLES.includes(role)))
    throw new Error(
      'Give the address of a running suite: npm run conformance -- https://localhost:8443 [verifier | issuer]',
    );
  const suite = new Suite(url.replace(/\/+$/, ''), process.env.CONFORMANCE_TOKEN, signal);
  console.log(`Conformance suite ${await suite.version()}`);

  const directory = join(homeDirectory(), 'conformance');
  const claim = await claimDirectory(directory);
  if ('owner' in claim) throw new Error(`A conformance run is under way, as process ${claim.owner}.`);
  const clearData = (): void => rmSync(join(directory, 'data'), { recursive: true, force: true });
  clearData();
  const supervisor = new Supervisor({ directory, signal });
  try {
    const place = { directory, ports: new Ports(), supervisor, signal };
    const stores = await startStores(place);
    const outcomes = async function* (): AsyncGenerator<Outcome> {
      if (roles.includes('verifier')) yield* runVerifierPlans(suite, await startVerifier(place, stores));
      if (roles.includes('issuer'))
        yield* runIssuerPlans(suite, await startIssuer(place, stores), values.only);
    };
    return await report(outcomes());
  } finally {
    await supervisor.stop(SERVICES);
    await supervisor.stop();
    clearData();
    claim.release();
  }
}

async function report(outcomes: AsyncIterable<Outcome>): Promise<number> {
  const count = { passed: 0, failed: 0, skipped: 0 };
  for await (const outcome of outcomes) {
    count[outcome.verdict]++;
    print(outcome);
  }
  console.log(`\n${count.passed} passed, ${count.failed} failed, ${count.skipped} skipped`);
  return count.failed === 0 ? 0 : 1;
}
