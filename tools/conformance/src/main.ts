import { parseArgs } from 'node:util';
import { startStores, withScratchStack } from '@svc-trust/stack';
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

  return withScratchStack('conformance', { signal }, async (place) => {
    const stores = await startStores(place);
    const outcomes = async function* (): AsyncGenerator<Outcome> {
      if (roles.includes('verifier')) yield* runVerifierPlans(suite, await startVerifier(place, stores));
      if (roles.includes('issuer'))
        yield* runIssuerPlans(suite, await startIssuer(place, stores), values.only);
    };
    return report(outcomes());
  });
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
