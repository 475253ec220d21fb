import { NEVER } from '@svc-trust/status-lists';
import type { Issuer } from '../issuer';
import { ALL_PHASES } from '../offers/phases';
import { BY_END } from '../offers/store';
import { BATCH_SIZE, findBatch, idsOf } from './in-batches';

const LACKING = { phase: { $in: ALL_PHASES }, endsAt: { $exists: false } };

/** Gives some records of commit 3dcc6f4 the `endsAt` that they are found by. Says whether all have one now. */
export async function fillInEnds(issuer: Issuer): Promise<boolean> {
  const batch = await findBatch(issuer, LACKING, BY_END);
  if (batch.length > 0)
    await issuer.offers.updateMany({ ...idsOf(batch), endsAt: LACKING.endsAt }, [
      { $set: { endsAt: { $ifNull: ['$validUntil', NEVER] } } },
    ]);
  return batch.length < BATCH_SIZE;
}

export async function fillInAllEnds(issuer: Issuer): Promise<void> {
  while (!issuer.stopping.aborted && !(await fillInEnds(issuer)));
}
