import { quote } from '@svc-trust/encoding';
import { IDEMPOTENCY_HEADER, identifyRequest, invalidRequest, route } from '@svc-trust/http';
import { isListType, isV2Type } from '@svc-trust/trust';
import type * as z from 'zod';
import type { TrustList } from '../trust-list';
import { readClaims } from './claims';
import { replaceList, revokeEarlierLists } from './current-lists';
import { formatOf } from './formats';
import { type Draft, issueOnce } from './issue-statement';
import { arePublished, storeRevocation } from './revoke';
import { newStatement, shownStatement, STATEMENTS } from './schemas';
import { showStatement, type Statement } from './store';

export const createStatement = route(
  {
    id: 'createStatement',
    method: 'post',
    path: STATEMENTS,
    summary: 'Sign and publish a statement. A list replaces the current one of its type',
    headers: IDEMPOTENCY_HEADER,
    body: newStatement,
    answers: {
      201: { description: 'The statement', body: shownStatement },
      202: {
        description: 'The new list. Verifiers may use the one before it until its revocation is published',
        body: shownStatement,
      },
    },
  },
  async (trustList: TrustList, { req, body: readBody, answer }) => {
    const body = await readBody();
    const draft = draftOf(body);
    const idempotency = identifyRequest(req, body);
    if (isListType(draft.type)) {
      const list = await replaceList(trustList, draft, body.replaces, idempotency);
      const isPublished = await arePublished(trustList, await revokeEarlierLists(trustList, list));
      return answer(isPublished ? 201 : 202, showStatement(list));
    }
    await findFollowed(trustList, draft);
    const statement = await issueOnce(trustList, draft, idempotency);
    // Read again after the write: a revocation in between has not seen this statement.
    const isRevoked = (await findFollowed(trustList, draft))?.revokedAt;
    return answer(201, showStatement(isRevoked ? await storeRevocation(trustList, statement) : statement));
  },
);

function draftOf(body: z.output<typeof newStatement>): Draft {
  const { type, subject = '', follows, valid_from: validFrom, valid_until: validUntil } = body;
  const [isV2, isList] = [isV2Type(type), isListType(type)];
  if (!isList && !subject) throw invalidRequest('subject: is required');
  const misplaced = (isList ? (['subject', 'valid_from', 'follows'] as const) : (['replaces'] as const)).find(
    (name) => body[name] !== undefined,
  );
  if (misplaced) throw invalidRequest(`${misplaced}: a statement of the type ${type} has none`);
  const { format = isV2 ? 'jwt' : 'vc+sd-jwt' } = body;
  if (isV2 !== (format === 'jwt'))
    throw invalidRequest('format: the statements of protocol 2.0 are jwt, and only those');
  const claims = readClaims(type, body.claims);
  if (validFrom && validUntil && validUntil <= validFrom)
    throw invalidRequest('valid_until: must be after valid_from');
  if (isList && validUntil && validUntil <= new Date()) throw invalidRequest('valid_until: is in the past');
  return { type, subject, format: isV2 ? 'jwt' : formatOf(format), claims, validFrom, validUntil, follows };
}

async function findFollowed(
  { statements }: TrustList,
  { follows, subject }: Draft,
): Promise<Pick<Statement, 'revokedAt'> | undefined> {
  if (follows === undefined) return undefined;
  const filter = { _id: follows, subject, follows: { $exists: false } };
  const followed = await statements.findOne(filter, { projection: { revokedAt: 1 } });
  if (followed) return followed;
  throw invalidRequest(
    `follows: ${quote(follows)} must be the id of a statement about this subject that follows no other`,
  );
}
