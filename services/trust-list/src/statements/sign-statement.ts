import assert from 'node:assert';
import type { JsonObject } from '@svc-trust/encoding';
import { signTrustStatement, signV2Statement, type V2Type } from '@svc-trust/trust';
import type { TrustList } from '../trust-list';
import type { Statement } from './store';

type Signature = Pick<Statement, 'signed' | 'signedWith' | 'signedAt'>;

export async function signStatement(
  { anchor, settings }: TrustList,
  statement: Omit<Statement, keyof Signature>,
): Promise<Signature> {
  const { _id: id, type, format, subject, statusEntries: entries } = statement;
  const issuedAt = new Date();
  const [validFrom, validUntil] = [statement.validFrom ?? undefined, statement.validUntil ?? undefined];
  const common = { claims: JSON.parse(statement.claims) as JsonObject, issuedAt, validFrom };
  const status = entries && { idx: entries.indexes[0], uri: entries.url };
  const signedWith = [anchor.kid];
  if (format !== 'jwt') {
    assert(status, 'every statement of protocol 1.0 has a status');
    const signed = await signTrustStatement({ ...common, format, type, subject, validUntil, status }, anchor);
    return { signed: JSON.stringify(signed), signedWith };
  }
  const start = Math.max(issuedAt.getTime(), validFrom?.getTime() ?? 0);
  const end = validUntil ?? new Date(start + settings.STATEMENT_VALIDITY_SEC * 1000);
  const token = await signV2Statement(
    { ...common, id, type: type as V2Type, subject: subject || undefined, validUntil: end, status },
    anchor,
  );
  return { signed: JSON.stringify(token), signedWith, signedAt: validUntil ? undefined : issuedAt };
}

/**
 * Protocol 2.0 demands an `exp`, so a statement without an end gets a new token in time, and after a key rotation.
 * Its id and its status entry stay, so one revocation covers all its tokens.
 */
export async function signAgainWhereDue(trustList: TrustList, startedAt: Date): Promise<void> {
  const { statements, settings, anchor, stopping } = trustList;
  const ageing = { signedAt: { $lte: new Date(Date.now() - settings.STATEMENT_VALIDITY_SEC * 250) } };
  // Not what was signed since the start, or replicas with different keys would take turns for ever.
  const underOldKey = { signedAt: { $lt: startedAt }, signedWith: { $ne: anchor.kid } };
  while (!stopping.aborted) {
    const due = await statements.findOne({ revokedAt: null, $or: [ageing, underOldKey] });
    if (!due) return;
    const signature = await signStatement(trustList, due);
    await statements.updateOne(
      { _id: due._id, signedAt: due.signedAt, revokedAt: null },
      { $set: signature },
    );
  }
}
