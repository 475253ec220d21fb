import type { StoresOptions } from '@svc-trust/stack';
import type { Product } from '../product';
import type { Machine } from '../rounds';

export interface Bench {
  options: StoresOptions;
  product: Product;
  machine: Machine;
  rounds: number;
}

export const VERIFIER = ['verifier-management', 'verifier-oid4vp'];
export const VERIFICATIONS_A_ROUND = 3000;
export const CREDENTIALS_A_ROUND = 2000;
