import { DAY_MS } from '@svc-trust/crypto';
import { batched } from '@svc-trust/stores';
import type { Issuer } from '../issuer';
import { changeOne } from './change-one';
import { type Job, partId, skippedBy } from './store';

const HOLD_MS = 10_000;
const KEPT_DAYS = 30;

const hold = (): Pick<Job, 'heldUntil'> => ({ heldUntil: new Date(Date.now() + HOLD_MS) });

/** Oldest first and one at a time, so that a reinstatement never overtakes the suspension that it undoes. */
export async function runJobs(issuer: Issuer): Promise<void> {
  const { jobs } = issuer.statusChanges;
  while (!issuer.stopping.aborted) {
    const oldest = await jobs.findOne({ stage: 'applying' }, { sort: { createdAt: 1 } });
    if (!oldest || oldest.heldUntil > new Date()) return;
    const { _id, heldUntil } = oldest;
    const taken = await jobs.findOneAndUpdate(
      { _id, heldUntil },
      { $set: hold() },
      { returnDocument: 'after' },
    );
    const job = await applyParts(issuer, taken);
    if (!job) return;
    const stage = job.nextPart < job.partCount ? undefined : 'publishing';
    await jobs.updateOne({ _id, stage: 'applying' }, { $set: { stage, heldUntil: new Date(0) } });
  }
}

async function applyParts(issuer: Issuer, taken: Job | null): Promise<Job | null> {
  let job = taken;
  while (job && job.nextPart < job.partCount && !issuer.stopping.aborted) job = await applyPart(issuer, job);
  return job;
}

/** Null if another replica has counted the part first. */
async function applyPart(issuer: Issuer, job: Job): Promise<Job | null> {
  const { jobs, parts } = issuer.statusChanges;
  const { _id, nextPart } = job;
  const part = await parts.findOne({ _id: partId(_id, nextPart) });
  if (!part) throw new Error(`part ${nextPart} of the status change ${_id} is missing from the database`);
  const look = batched(async (calls: undefined[]) => {
    const found = await jobs.findOne({ _id, nextPart }, { projection: { _id: 1 } });
    return calls.map(() => found !== null);
  });
  const outcomes = await Promise.all(part.ids.map((id) => changeOne(issuer, job, id, () => look(undefined))));
  if (!outcomes.every((outcome) => outcome !== undefined)) return null;
  const skipped = outcomes.flatMap(({ skip }) => skip ?? []);
  if (skipped.length > 0)
    await parts.updateOne(
      { _id: part._id },
      { $set: { skipped, skippedSoFar: skippedBy(job) + skipped.length } },
    );
  await issuer.outbox.keepUp();
  const counts = { ...job.skipped };
  for (const { reason } of skipped) counts[reason] = (counts[reason] ?? 0) + 1;
  return jobs.findOneAndUpdate(
    { _id, nextPart },
    {
      $set: { ...hold(), skipped: counts },
      $inc: { nextPart: 1, changed: outcomes.length - skipped.length },
      $addToSet: { listIds: { $each: [...new Set(outcomes.flatMap(({ listIds }) => listIds))] } },
    },
    { returnDocument: 'after' },
  );
}

/** Apart from `runJobs`, so that a registry that is away holds up no later job. */
export async function publishJobs({ statusChanges: { jobs }, publisher, stopping }: Issuer): Promise<void> {
  while (!stopping.aborted) {
    const free = { stage: 'publishing', heldUntil: { $lte: new Date() } } as const;
    const job = await jobs.findOneAndUpdate(free, { $set: hold() }, { sort: { heldUntil: 1 } });
    if (!job || !(await publisher.publishEach(job.listIds))) return;
    await jobs.updateOne(
      { _id: job._id, stage: 'publishing' },
      { $set: { stage: 'done', doneAt: new Date() } },
    );
  }
}

/** Parts also stay behind when a request is cut short before its job is stored. */
export async function forgetOldJobs({ statusChanges: { jobs, parts } }: Issuer): Promise<void> {
  const old = { $lte: new Date(Date.now() - KEPT_DAYS * DAY_MS) };
  await jobs.deleteMany({ stage: 'done', doneAt: old });
  const kept = await jobs.distinct('_id', { createdAt: old });
  await parts.deleteMany({ createdAt: old, jobId: { $nin: kept } });
}
