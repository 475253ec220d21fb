import { randomUUID } from 'node:crypto';
import { DAY_MS } from '@svc-trust/crypto';
import { ApiError, traceOf } from '@svc-trust/http';
import { openCollection, type StoredDocument } from '@svc-trust/stores';
import type { Response } from 'express';
import type { Collection, Db } from 'mongodb';

export interface AuditedChange {
  action: string;
  partnerId: string;
  /** The id of the partner, application or entry that changes. */
  subjectId: string;
  /** The application that makes the change. Without one, it is the operator. */
  applicationId?: string;
  details?: Record<string, string | number | string[]>;
}

export interface AuditRecord extends StoredDocument, AuditedChange {
  /** Unconfirmed: the service or the database failed during the change, which may or may not have been made. */
  outcome: 'done' | 'unconfirmed';
  requestId: string;
  /** The person for whom the operator's client, such as the portal, says that it acted. */
  actingFor?: string;
  createdAt: Date;
  purgeAt: Date;
}

export class AuditTrail {
  private constructor(
    readonly records: Collection<AuditRecord>,
    private readonly retentionDays: number,
  ) {}

  static async open(db: Db, retentionDays: number): Promise<AuditTrail> {
    const records = await openCollection<AuditRecord>(db, 'registry_audit', [
      { key: { createdAt: -1, _id: 1 } },
      { key: { partnerId: 1, createdAt: -1, _id: 1 } },
      { key: { subjectId: 1, createdAt: -1, _id: 1 } },
      { key: { purgeAt: 1 }, expireAfterSeconds: 0 },
    ]);
    return new AuditTrail(records, retentionDays);
  }

  /** The record is written first, so that no crash leaves a change without one. A refused change leaves none. */
  async record<Result>(res: Response, change: AuditedChange, write: () => Promise<Result>): Promise<Result> {
    const _id = randomUUID();
    const createdAt = new Date();
    const purgeAt = new Date(createdAt.getTime() + this.retentionDays * DAY_MS);
    const { requestId } = traceOf(res);
    const actingFor = change.applicationId ? undefined : res.req.get('svc-acting-for')?.slice(0, 300);
    await this.records.insertOne({
      _id,
      formatVersion: 1,
      ...change,
      actingFor,
      outcome: 'unconfirmed',
      requestId,
      createdAt,
      purgeAt,
    });

    const result = await write().catch(async (error: unknown) => {
      if (error instanceof ApiError) await this.records.deleteOne({ _id });
      throw error;
    });
    // The change is made, and its answer may hold credentials that are shown once. It must go out regardless.
    await this.records.updateOne({ _id }, { $set: { outcome: 'done' } }).catch(() => undefined);
    return result;
  }
}
