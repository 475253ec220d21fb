import type { StoresOptions } from '@svc-trust/stack';
import { checkRefusals, verification, type VerifierUnderTest } from '../flows';
import type { Product } from '../product';
import type { Machine, Workload } from '../rounds';
import type { RunningSwiyu } from '../swiyu';

export interface Bench {
  options: StoresOptions;
  product: Product;
  machine: Machine;
  rounds: number;
  swiyu?: RunningSwiyu;
  chartFile?: string;
}

export const VERIFIER = ['verifier-management', 'verifier-oid4vp'];
/** All that works for a verification, until its webhook is delivered. */
export const EVERYTHING = [
  ...VERIFIER,
  'registry-authoring',
  'webhook-dispatcher',
  'mongodb',
  'redis',
  'rabbitmq',
];
export const VERIFICATIONS_A_ROUND = 3000;
export const CREDENTIALS_A_ROUND = 2000;

/** A verifier's workload, once it has refused what it must. */
export async function verifying(
  verifier: VerifierUnderTest,
  count = VERIFICATIONS_A_ROUND,
  processes = VERIFIER,
): Promise<Workload> {
  await checkRefusals(verifier);
  return { flow: verification(verifier), count, processes };
}
