import { findPage, optionalQuery, readParameters } from '@svc-trust/http';
import type { RequestHandler } from 'express';
import type { Registry } from '../registry';
import type { AuditRecord } from './audit-trail';

const filters = ['partner_id', 'subject_id'].map((name) =>
  optionalQuery(name).isUUID('loose').withMessage('must be a UUID').toLowerCase(),
);

function showRecord(record: AuditRecord): object {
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

export function listAuditRecords({ audit }: Registry): RequestHandler {
  return async (req, res) => {
    const given = await readParameters<{ partner_id?: string; subject_id?: string }>(req, filters);
    const filter = {
      ...(given.partner_id && { partnerId: given.partner_id }),
      ...(given.subject_id && { subjectId: given.subject_id }),
    };
    res.json(await findPage(req, audit.records, filter, showRecord));
  };
}
