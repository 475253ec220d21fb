import { entriesOf } from '@svc-trust/status-lists';
import type { Issuer } from '../issuer';
import { type EntryChange, entryChangeFor, hasSameEntries, repeatChange } from '../offers/entry-change';
import { checkMove, InvalidTransition } from '../offers/moves';
import { findOffer, moveOffer, statusOf } from '../offers/phases';
import type { Offer } from '../offers/store';
import type { Skip } from './schemas';
import type { Job } from './store';

// How long a change may wait for the job's others, so that they share an upload.
const GATHER_MS = 10_000;

export interface Outcome {
  skip?: Skip;
  /** The lists that must show it. */
  listIds: string[];
}

const listIdsOf = (offer: Offer): string[] => entriesOf(offer).map(({ listId }) => listId);

/**
 * As a single change of status, but it leaves the publishing to the job. It may be repeated. Undefined if another replica
 * has finished the part: a later job may have run since, and must not be undone.
 */
export async function changeOne(
  issuer: Issuer,
  job: Job,
  id: string,
  isCurrent: () => Promise<boolean>,
): Promise<Outcome | undefined> {
  const skipped = (reason: Skip['reason'], detail: string, listIds: string[] = []): Outcome => ({
    skip: { id, reason, detail },
    listIds,
  });
  for (;;) {
    const offer = await findOffer(issuer, '_id', id, job.trace);
    if (!(await isCurrent())) return undefined;
    if (!offer) return skipped('not_found', 'no credential has this id');
    if (offer.changedBy === job._id) return { listIds: listIdsOf(offer) };
    try {
      const isMove = job.status !== statusOf(offer.phase);
      const after = await (isMove ? move(issuer, job, offer) : repeat(issuer, job, offer));
      if (!after) continue;
      const listIds = listIdsOf(after);
      return isMove ? { listIds } : skipped('unchanged', `it is ${job.status} already`, listIds);
    } catch (error) {
      if (!(error instanceof InvalidTransition)) throw error;
      return skipped('invalid_transition', error.reason);
    }
  }
}

async function gatheredChange(
  issuer: Issuer,
  { status }: Job,
  offer: Offer,
): Promise<EntryChange | undefined> {
  const change = await entryChangeFor(issuer, offer, status);
  if (change && !offer.unpublished) change.unpublished.waitsUntil = new Date(Date.now() + GATHER_MS);
  return change;
}

async function move(issuer: Issuer, job: Job, offer: Offer): Promise<Offer | undefined> {
  checkMove(offer, job.status);
  const set = { ...(await gatheredChange(issuer, job, offer)), changedBy: job._id };
  const unchanged = { ...hasSameEntries(offer), changedBy: offer.changedBy ?? { $exists: false } };
  return moveOffer(issuer, offer, job.status, job.trace, set, unchanged);
}

/** It looks at the stored list alone. Asking the registry, as a single change does, would be a call for each credential. */
async function repeat(issuer: Issuer, job: Job, offer: Offer): Promise<Offer | undefined> {
  return repeatChange(issuer, offer, await gatheredChange(issuer, job, offer), async (entries, value) =>
    (await issuer.statusLists.statusesOf(entries)).some((shown) => shown !== value),
  );
}
