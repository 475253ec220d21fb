import { randomUUID } from 'node:crypto';
import {
  describePage,
  type Exchange,
  invalidRequest,
  notFound,
  pageOf,
  PAGING,
  pathId,
  route,
  spanOf,
  traceOf,
} from '@svc-trust/http';
import type { Issuer } from '../issuer';
import { Search } from '../search/search';
import {
  acceptedChange,
  type NewStatusChange,
  newStatusChange,
  shownChange,
  type Skip,
  skip as skipSchema,
  STATUS_CHANGES,
} from './schemas';
import { type Job, PART_SIZE, partId, skippedBy } from './store';

/** With how many of them exist. An id that does not is kept too, so that the job reports it. */
async function* idsIn(
  issuer: Issuer,
  { ids: given = [], filter }: NewStatusChange,
): AsyncGenerator<{ ids: string[]; matched: number }> {
  if (filter)
    for await (const ids of (await Search.of(issuer, filter)).ids(PART_SIZE))
      yield { ids, matched: ids.length };
  for (const all = [...new Set(given)]; all.length > 0;) {
    const ids = all.splice(0, PART_SIZE);
    yield {
      ids,
      matched: await issuer.offers.countDocuments({ _id: { $in: ids }, erasedAt: { $exists: false } }),
    };
  }
}

export const changeStatuses = route(
  {
    id: 'changeStatuses',
    method: 'post',
    path: STATUS_CHANGES,
    summary: 'Suspend, reinstate, revoke or cancel many credentials',
    body: newStatusChange,
    answers: {
      202: { description: 'Stored. It goes on until it is done', body: acceptedChange },
      200: { description: 'A dry run', body: acceptedChange },
    },
  },
  async (issuer: Issuer, { res, body, answer }) => {
    const request = await body();
    if (!request.ids === !request.filter)
      throw invalidRequest('ids, filter: exactly one of them is required');
    const { jobs, parts } = issuer.statusChanges;
    const [id, common] = [randomUUID(), { formatVersion: 1, createdAt: new Date() } as const];
    let [matched, partCount] = [0, 0];
    for await (const found of idsIn(issuer, request)) {
      matched += found.matched;
      if (!request.dry_run)
        await parts.insertOne({ _id: partId(id, partCount++), ...common, jobId: id, ids: found.ids });
    }
    if (request.dry_run) return answer(200, { matched });
    // Last, so that a request which is cut short changes nothing.
    await jobs.insertOne({
      _id: id,
      ...common,
      status: request.status,
      stage: 'applying',
      matched,
      partCount,
      nextPart: 0,
      changed: 0,
      skipped: {},
      listIds: [],
      heldUntil: new Date(0),
      trace: traceOf(res),
    });
    return answer(202, { id, matched });
  },
);

async function jobInPath({ statusChanges }: Issuer, { req }: Exchange): Promise<Job> {
  const job = await statusChanges.jobs.findOne({ _id: pathId(req) });
  if (!job) throw notFound('status change', pathId(req));
  return job;
}

async function readSkipped(
  { statusChanges }: Issuer,
  job: Job,
  { skip, limit }: ReturnType<typeof spanOf>,
): Promise<Skip[]> {
  const end = Math.min(skip + limit, skippedBy(job));
  if (skip >= end) return [];
  const parts = await statusChanges.parts
    .find(
      { jobId: job._id, skippedSoFar: { $gt: skip, $lt: end + PART_SIZE } },
      { sort: { skippedSoFar: 1 }, projection: { ids: 0 } },
    )
    .toArray();
  const before = (parts[0]?.skippedSoFar ?? 0) - (parts[0]?.skipped?.length ?? 0);
  return parts.flatMap(({ skipped = [] }) => skipped).slice(skip - before, end - before);
}

export const getStatusChange = route(
  {
    id: 'getStatusChange',
    method: 'get',
    path: `${STATUS_CHANGES}/:id`,
    summary: 'Read how far a change in bulk has got',
    answers: { 200: { description: 'The change', body: shownChange } },
  },
  async (issuer: Issuer, call) => {
    const job = await jobInPath(issuer, call);
    return call.answer(200, {
      id: job._id,
      status: job.status,
      state: job.stage === 'done' ? 'done' : 'running',
      matched: job.matched,
      changed: job.changed,
      skipped: skippedBy(job),
      skipped_by_reason: { unchanged: 0, invalid_transition: 0, not_found: 0, ...job.skipped },
      first_skipped: await readSkipped(issuer, job, { skip: 0, limit: 20 }),
      created_at: job.createdAt,
      done_at: job.doneAt ?? null,
    });
  },
);

export const listSkipped = route(
  {
    id: 'listSkipped',
    method: 'get',
    path: `${STATUS_CHANGES}/:id/skipped`,
    summary: 'List what a change in bulk has skipped, and why',
    query: PAGING,
    answers: { 200: { ...pageOf(skipSchema), description: 'A page' } },
  },
  async (issuer: Issuer, call) => {
    const [paging, job] = [await call.query(), await jobInPath(issuer, call)];
    const content = await readSkipped(issuer, job, spanOf(paging));
    return call.answer(200, { content, page: describePage(paging, skippedBy(job)) });
  },
);
