import type { JsonObject } from '@svc-trust/encoding';
import { UNPUBLISHED_INDEX, type WithStatus } from '@svc-trust/status-lists';
import { openCollection } from '@svc-trust/stores';
import type { StatementFormat } from '@svc-trust/trust';
import type { Collection, Db, Filter } from 'mongodb';
import type * as z from 'zod';
import type { shownStatement, signedStatement } from './schemas';

export interface Idempotency {
  keyHash: string;
  requestHash: string;
}

export interface Statement extends WithStatus {
  type: string;
  /** Empty for a list. */
  subject: string;
  /** Those of Trust Protocol 2.0 are `jwt`. */
  format: StatementFormat | 'jwt';
  /** JSON, like `signed`: member names in claims are not all fit for MongoDB. */
  claims: string;
  signed: string;
  /** Whole seconds, as in the signed statement. */
  validFrom: Date | null;
  validUntil: Date | null;
  revokedAt: Date | null;
  createdAt: Date;
  idempotency?: Idempotency;
  /** The id of the statement with which it is revoked. */
  follows?: string;
  /** For a list: its place among those of its type. The highest is the current one. */
  sequence?: number;
  /** For a 2.0 statement without an end: when its present token was signed. */
  signedAt?: Date;
}

export const IS_LIST = { sequence: { $exists: true } };
export const IS_V1 = { format: { $ne: 'jwt' } } as const;

export function openStatements(db: Db): Promise<Collection<Statement>> {
  return openCollection(db, 'trust_statements', [
    { key: { subject: 1, createdAt: -1, _id: 1 } },
    { key: { type: 1, createdAt: -1, _id: 1 } },
    { key: { createdAt: -1, _id: 1 } },
    { key: { revokedAt: 1 } },
    { key: { validFrom: 1 } },
    { key: { validUntil: 1 } },
    { key: { 'idempotency.keyHash': 1 }, sparse: true, unique: true },
    { key: { follows: 1 }, sparse: true },
    { key: { signedAt: 1 }, sparse: true },
    { key: { type: 1, sequence: -1 }, unique: true, partialFilterExpression: IS_LIST },
    UNPUBLISHED_INDEX,
  ]);
}

/** A statement is active from its start, up to but not at its end, unless it is revoked. */
export function isActive({ validFrom, validUntil, revokedAt }: Statement, now: Date): boolean {
  return !revokedAt && (!validFrom || validFrom <= now) && (!validUntil || validUntil > now);
}

/** `isActive` as a query. */
export function activeAt(now: Date): Filter<Statement> {
  return { revokedAt: null, validFrom: { $not: { $gt: now } }, validUntil: { $not: { $lte: now } } };
}

/** The opposite, in a form that can use the indexes. */
export function inactiveAt(now: Date): Filter<Statement> {
  return {
    $or: [{ revokedAt: { $type: 'date' } }, { validFrom: { $gt: now } }, { validUntil: { $lte: now } }],
  };
}

export function showStatement(statement: Statement): z.output<typeof shownStatement> {
  return {
    id: statement._id,
    statement: JSON.parse(statement.signed) as z.output<typeof signedStatement>,
    type: statement.type,
    subject: statement.subject,
    format: statement.format,
    claims: JSON.parse(statement.claims) as JsonObject,
    active: isActive(statement, new Date()),
    valid_from: statement.validFrom,
    valid_until: statement.validUntil,
    revoked_at: statement.revokedAt,
    created_at: statement.createdAt,
    follows: statement.follows,
  };
}
