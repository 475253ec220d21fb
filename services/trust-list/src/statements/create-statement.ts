import { randomUUID } from 'node:crypto';
import { epochSeconds } from '@svc-trust/crypto';
import { checkSameRequest, identifyRequest, invalidRequest, readJson } from '@svc-trust/http';
import { type ListEntries, MAX_LIST_BITS } from '@svc-trust/status-lists';
import { isDuplicateKey } from '@svc-trust/stores';
import { MAX_STATEMENT_LIST_BYTES, signTrustStatement, STATEMENT_TYPE } from '@svc-trust/trust';
import { anyObject, fields, isoTime } from '@svc-trust/validation';
import type { RequestHandler } from 'express';
import * as z from 'zod';
import type { TrustList } from '../trust-list';
import { readClaims } from './claims';
import { FORMAT_NAMES, formatOf } from './formats';
import { activeAt, showStatement, type Statement } from './store';

const wholeSeconds = isoTime.transform((time) => new Date(epochSeconds(time) * 1000));

const newStatement = fields({
  type: z
    .string()
    .max(200)
    .regex(STATEMENT_TYPE, 'must be TrustStatement<Purpose>V<number>, such as TrustStatementMetadataV1'),
  subject: z
    .string()
    .trim()
    .regex(/^[a-z][a-z0-9+.-]*:[!-~]{1,2000}$/i, 'must be a URI, such as a DID'),
  claims: anyObject,
  format: z.enum(FORMAT_NAMES).optional(),
  valid_from: wholeSeconds.optional(),
  valid_until: wholeSeconds.optional(),
});

export function createStatement(trustList: TrustList): RequestHandler {
  const allocate = entryAllocator(trustList);
  return async (req, res) => {
    const body = await readJson(req, newStatement);
    const { type, subject, valid_from: validFrom, valid_until: validUntil } = body;
    const claims = readClaims(type, body.claims);
    if (validFrom && validUntil && validUntil <= validFrom)
      throw invalidRequest('valid_until: must be after valid_from');

    const idempotency = identifyRequest(req, body);
    const earlier = await madeEarlier(trustList, idempotency);
    if (earlier) {
      res.status(201).json(showStatement(earlier));
      return;
    }

    const statusEntries = await allocate();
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
    res.status(201).json(showStatement(stored));
  };
}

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
  const others = await statements.find({ subject, ...notEnded }, { projection: { signed: 1 } }).toArray();
  const bytes = [signed, ...others.map((other) => other.signed)].reduce(
    (sum, text) => sum + Buffer.byteLength(text) + 1,
    1,
  );
  if (bytes <= MAX_STATEMENT_LIST_BYTES) return;
  throw invalidRequest(
    "claims: the subject's statements would exceed the limit of 1 MiB together; revoke one first",
  );
}

/** The service keeps its own status lists: it makes one whenever none has room. */
function entryAllocator({ statusLists, anchor: { did } }: TrustList): () => Promise<ListEntries> {
  let creating: Promise<unknown> | undefined;
  return async () => {
    for (;;) {
      const entries = await statusLists.allocate({ did }, 1);
      if (entries) return entries;
      await (creating ??= statusLists
        .create({ bits: 1, size: MAX_LIST_BITS, purpose: 'revocation', signing: { did } })
        .finally(() => (creating = undefined)));
    }
  };
}
