import { findPage, optionalQuery, pageOf, PAGING, route, time, uuid } from '@svc-trust/http';
import { anyObject } from '@svc-trust/validation';
import * as z from 'zod';
import type { Registry } from '../registry';
import type { AuditRecord } from './audit-trail';

const idFilter = optionalQuery(uuid, (chain) =>
  chain.isUUID('loose').withMessage('must be a UUID').toLowerCase(),
);

const shownRecord = z
  .object({
    id: uuid,
    time,
    actor: z.object({
      type: z.enum(['operator', 'application']),
      id: z.string().optional(),
      acting_for: z.string().optional().describe("What the operator's client sent as SVC-Acting-For."),
    }),
    action: z.string(),
    partner_id: z.string(),
    subject_id: z.string(),
    details: anyObject,
    outcome: z.enum(['done', 'unconfirmed']),
    request_id: z.string(),
  })
  .meta({ id: 'AuditRecord' });

function showRecord(record: AuditRecord): z.output<typeof shownRecord> {
  return {
    id: record._id,
    time: record.createdAt,
    actor: record.applicationId
      ? { type: 'application', id: record.applicationId }
      : { type: 'operator', acting_for: record.actingFor },
    action: record.action,
    partner_id: record.partnerId,
    subject_id: record.subjectId,
    details: record.details ?? {},
    outcome: record.outcome,
    request_id: record.requestId,
  };
}

export const listAuditRecords = route(
  {
    id: 'listAuditRecords',
    method: 'get',
    path: '/management/api/audit',
    summary: 'List who changed what',
    query: { partner_id: idFilter, subject_id: idFilter, ...PAGING },
    answers: { 200: pageOf(shownRecord) },
  },
  async ({ audit }: Registry, { query, answer }) => {
    const given = await query();
    const filter = {
      ...(given.partner_id && { partnerId: given.partner_id }),
      ...(given.subject_id && { subjectId: given.subject_id }),
    };
    return answer(200, await findPage(given, audit.records, filter, showRecord));
  },
);
