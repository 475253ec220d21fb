import { randomUUID } from 'node:crypto';
import type { JsonObject } from '@svc-trust/encoding';
import { checkSameRequest, invalidRequest } from '@svc-trust/http';
import { insertedUnlessPresent } from '@svc-trust/stores';
import { MAX_STATEMENT_LIST_BYTES, QUERY } from '@svc-trust/trust';
import type { TrustList } from '../trust-list';
import { signStatement } from './sign-statement';
import { activeAt, type Idempotency, IS_V1, type Statement } from './store';

export interface Draft extends Pick<Statement, 'type' | 'format' | 'subject' | 'follows' | 'sequence'> {
  claims: JsonObject;
  validFrom?: Date;
  validUntil?: Date;
}

export async function madeEarlier(
  { statements }: TrustList,
  idempotency: Idempotency | undefined,
): Promise<Statement | undefined> {
  if (!idempotency) return undefined;
  const earlier = await statements.findOne({ 'idempotency.keyHash': idempotency.keyHash });
  if (earlier) checkSameRequest(earlier.idempotency?.requestHash, idempotency.requestHash);
  return earlier ?? undefined;
}

/** Undefined if another request has taken its key or its sequence first. What was signed here then reaches no one. */
export async function issue(
  trustList: TrustList,
  { claims, validFrom, validUntil, ...draft }: Draft,
  idempotency?: Idempotency,
): Promise<Statement | undefined> {
  const unsigned = {
    ...draft,
    _id: randomUUID(),
    formatVersion: 1,
    claims: JSON.stringify(claims),
    statusEntries: draft.type === QUERY ? undefined : await trustList.allocateEntry(),
    validFrom: validFrom ?? null,
    validUntil: validUntil ?? null,
    revokedAt: null,
    createdAt: new Date(),
    idempotency,
  } as const;
  const statement = { ...unsigned, ...(await signStatement(trustList, unsigned)) };
  if (statement.subject) await checkListSize(trustList, statement);
  return (await insertedUnlessPresent(trustList.statements.insertOne(statement))) ? statement : undefined;
}

export async function issueOnce(
  trustList: TrustList,
  draft: Draft,
  idempotency: Idempotency | undefined,
): Promise<Statement> {
  for (;;) {
    const statement =
      (await madeEarlier(trustList, idempotency)) ?? (await issue(trustList, draft, idempotency));
    if (statement) return statement;
  }
}

/** An answer that verifiers refuse to read would void all the statements in it. Under 2.0, each type has its own. */
async function checkListSize(
  { statements }: TrustList,
  { subject, signed, format, type }: Statement,
): Promise<void> {
  const { validFrom, ...notEnded } = activeAt(new Date());
  const servedWithIt = { subject, ...notEnded, ...(format === 'jwt' ? { type } : IS_V1) };
  const sizes = await statements
    .find<{ bytes: number }>(servedWithIt, { projection: { bytes: { $binarySize: '$signed' } } })
    .toArray();
  const bytes = sizes.reduce((sum, other) => sum + other.bytes + 1, Buffer.byteLength(signed) + 2);
  if (bytes <= MAX_STATEMENT_LIST_BYTES) return;
  throw invalidRequest(
    "claims: the subject's statements would exceed the limit of 1 MiB together; revoke one first",
  );
}
