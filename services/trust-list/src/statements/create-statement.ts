import { randomUUID } from 'node:crypto';
import {
  checkSameRequest,
  IDEMPOTENCY_HEADER,
  identifyRequest,
  invalidRequest,
  route,
} from '@svc-trust/http';
import { isDuplicateKey } from '@svc-trust/stores';
import { MAX_STATEMENT_LIST_BYTES, signTrustStatement } from '@svc-trust/trust';
import type { TrustList } from '../trust-list';
import { readClaims } from './claims';
import { formatOf } from './formats';
import { newStatement, shownStatement, STATEMENTS } from './schemas';
import { activeAt, showStatement, type Statement } from './store';

export const createStatement = route(
  {
    id: 'createStatement',
    method: 'post',
    path: STATEMENTS,
    summary: 'Sign and publish a statement',
    headers: IDEMPOTENCY_HEADER,
    body: newStatement,
    answers: { 201: { description: 'The statement', body: shownStatement } },
  },
  async (trustList: TrustList, { req, body: readBody, answer }) => {
    const body = await readBody();
    const { type, subject, valid_from: validFrom, valid_until: validUntil } = body;
    const claims = readClaims(type, body.claims);
    if (validFrom && validUntil && validUntil <= validFrom)
      throw invalidRequest('valid_until: must be after valid_from');

    const idempotency = identifyRequest(req, body);
    const earlier = await madeEarlier(trustList, idempotency);
    if (earlier) return answer(201, showStatement(earlier));

    const statusEntries = await trustList.allocateEntry();
    const status = { uri: statusEntries.url, idx: statusEntries.indexes[0] };
    const format = formatOf(body.format ?? 'vc+sd-jwt');
    const issuedAt = new Date();
    const signed = await signTrustStatement(
      { format, type, subject, claims, issuedAt, validFrom, validUntil, status },
      trustList.anchor,
    );
    const statement: Statement = {
      _id: randomUUID(),
      formatVersion: 1,
      type,
      subject,
      format,
      claims: JSON.stringify(claims),
      signed: JSON.stringify(signed),
      statusEntries,
      signedWith: [trustList.anchor.kid],
      validFrom: validFrom ?? null,
      validUntil: validUntil ?? null,
      revokedAt: null,
      createdAt: issuedAt,
      idempotency,
    };
    await checkListSize(trustList, statement);
    const stored = await trustList.statements.insertOne(statement).then(
      () => statement,
      async (error: unknown) => {
        // A retry overtook this request. What was signed here has reached no one.
        const winner = isDuplicateKey(error) && (await madeEarlier(trustList, idempotency));
        if (!winner) throw error;
        return winner;
      },
    );
    return answer(201, showStatement(stored));
  },
);

async function madeEarlier(
  { statements }: TrustList,
  idempotency: Statement['idempotency'],
): Promise<Statement | null> {
  if (!idempotency) return null;
  const earlier = await statements.findOne({ 'idempotency.keyHash': idempotency.keyHash });
  if (earlier) checkSameRequest(earlier.idempotency?.requestHash, idempotency.requestHash);
  return earlier;
}

/** A list that verifiers refuse to read would void all of the subject's statements. */
async function checkListSize({ statements }: TrustList, { subject, signed }: Statement): Promise<void> {
  const { validFrom, ...notEnded } = activeAt(new Date());
  const sizes = await statements
    .find<{ bytes: number }>({ subject, ...notEnded }, { projection: { bytes: { $binarySize: '$signed' } } })
    .toArray();
  const bytes = sizes.reduce((sum, other) => sum + other.bytes + 1, Buffer.byteLength(signed) + 2);
  if (bytes <= MAX_STATEMENT_LIST_BYTES) return;
  throw invalidRequest(
    "claims: the subject's statements would exceed the limit of 1 MiB together; revoke one first",
  );
}
