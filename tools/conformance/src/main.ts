import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Certificate } from '@svc-trust/crypto';
import { ROOTS } from '@svc-trust/pki';
import { claimDirectory, homeDirectory, Ports, SERVICES, Supervisor } from '@svc-trust/stack';
import { type Format, PLANS } from './plans';
import { learnMdocSigner, type Outcome, runPlan } from './run-plan';
import { Suite } from './suite';
import { startVerifier, type VerifierUnderTest } from './verifier';

/** `npm run conformance -- <the suite's URL>`. Returns the exit code. */
export async function main(_command: string, args: string[], signal: AbortSignal): Promise<number> {
  const [url = '', ...more] = parseArgs({ args, allowPositionals: true }).positionals;
  if (!/^https?:\/\//.test(url) || more.length > 0)
    throw new Error('Give the address of a running suite: npm run conformance -- https://localhost:8443');
  const suite = new Suite(url.replace(/\/+$/, ''), process.env.CONFORMANCE_TOKEN, signal);
  console.log(`Conformance suite ${await suite.version()}`);

  const directory = join(homeDirectory(), 'conformance');
  const claim = await claimDirectory(directory);
  if ('owner' in claim) throw new Error(`A conformance run is under way, as process ${claim.owner}.`);
  const clearData = (): void => rmSync(join(directory, 'data'), { recursive: true, force: true });
  clearData();
  const supervisor = new Supervisor({ directory, signal });
  try {
    return await runPlans(suite, await startVerifier({ directory, ports: new Ports(), supervisor, signal }));
  } finally {
    await supervisor.stop(SERVICES);
    await supervisor.stop();
    clearData();
    claim.release();
  }
}

async function runPlans(suite: Suite, verifier: VerifierUnderTest): Promise<number> {
  const trusted: Partial<Record<Format, Certificate>> = {
    sd_jwt_vc: verifier.pki.certified(ROOTS.signer).certificate,
  };
  const count = { passed: 0, failed: 0 };
  for (const plan of PLANS) {
    const issuer = (trusted[plan.variant.credential_format] ??= await learnMdocSigner(suite, verifier, plan));
    console.log(`\n${plan.name}: ${Object.values(plan.variant).join(', ')}`);
    for await (const outcome of runPlan(suite, verifier, plan, issuer)) {
      count[outcome.verdict]++;
      print(outcome);
    }
  }
  console.log(`\n${count.passed} passed, ${count.failed} failed`);
  return count.failed === 0 ? 0 : 1;
}

function print({ module, result, ours, verdict, log }: Outcome): void {
  console.log(`  ${verdict} ${module}: ${result}, and the verifier has ${ours}`);
  for (const { src, msg = '', result: level = '' } of log)
    if (['FAILURE', 'WARNING'].includes(level)) console.log(`           ${level} ${src}: ${msg}`);
}
