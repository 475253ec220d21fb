import {
  booleanQuery,
  findPageInParts,
  notFound,
  optionalQuery,
  pageOf,
  PAGING,
  pathId,
  memoryBudgetOf,
  route,
} from '@svc-trust/http';
import { KEY_USES } from '@svc-trust/status-lists';
import { isListType, LIST_TYPES } from '@svc-trust/trust';
import type { Request } from 'express';
import * as z from 'zod';
import type { TrustList } from '../trust-list';
import { currentList } from './current-lists';
import { arePublished, revokeWithFollowers } from './revoke';
import { shownStatement, STATEMENTS } from './schemas';
import { activeAt, inactiveAt, showStatement, type Statement } from './store';

async function statementInPath({ statementById }: TrustList, req: Request): Promise<Statement> {
  const statement = await statementById(pathId(req), memoryBudgetOf(req));
  if (!statement) throw notFound('trust statement', pathId(req));
  return statement;
}

export const listStatements = route(
  {
    id: 'listStatements',
    method: 'get',
    path: STATEMENTS,
    summary: 'List the statements. The two lists of protocol 2.0 show only if type names them',
    query: {
      subject: optionalQuery(z.string()),
      type: optionalQuery(z.string()),
      active: booleanQuery(),
      ...PAGING,
    },
    answers: { 200: pageOf(shownStatement) },
  },
  async (trustList: TrustList, { req, query, answerInParts }) => {
    const { page, size, active, subject, type } = await query();
    if (type && isListType(type)) await currentList(trustList, type);
    const filter = {
      ...(subject !== undefined && { subject }),
      type: type ?? { $nin: LIST_TYPES },
      ...(active !== undefined && (active ? activeAt : inactiveAt)(new Date())),
    };
    return answerInParts(
      200,
      await findPageInParts({ page, size }, trustList.statements, filter, showStatement, memoryBudgetOf(req)),
    );
  },
);

export const getStatement = route(
  {
    id: 'getStatement',
    method: 'get',
    path: `${STATEMENTS}/:id`,
    summary: 'Read a statement',
    answers: { 200: { description: 'The statement', body: shownStatement } },
  },
  async (trustList: TrustList, { req, answer }) =>
    answer(200, showStatement(await statementInPath(trustList, req))),
);

export const revokeStatement = route(
  {
    id: 'revokeStatement',
    method: 'delete',
    path: `${STATEMENTS}/:id`,
    summary: 'Revoke a statement. It stays readable as inactive',
    answers: {
      200: { description: 'Stored and published', body: shownStatement },
      202: { description: 'Stored. Publishing goes on until it succeeds', body: shownStatement },
    },
  },
  async (trustList: TrustList, { req, answer }) => {
    // Read first: once the change is stored, the request must not be shed.
    const revoked = await revokeWithFollowers(trustList, await statementInPath(trustList, req));
    return answer((await arePublished(trustList, revoked)) ? 200 : 202, showStatement(revoked[0]));
  },
);

export const listSigningKeys = route(
  { id: 'listSigningKeys', ...KEY_USES },
  async ({ keyUses }: TrustList, { answer }) => {
    const { validFrom: _notBegun, ...inForce } = activeAt(new Date());
    return answer(200, { keys: await keyUses(inForce) });
  },
);
