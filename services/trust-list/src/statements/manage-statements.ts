import { Status } from '@svc-trust/credentials';
import {
  booleanQuery,
  findPage,
  notFound,
  optionalQuery,
  pageOf,
  PAGING,
  pathId,
  route,
} from '@svc-trust/http';
import { statusChange } from '@svc-trust/status-lists';
import type { Request } from 'express';
import * as z from 'zod';
import type { TrustList } from '../trust-list';
import { shownStatement, STATEMENTS } from './schemas';
import { activeAt, showStatement, type Statement } from './store';

async function statementInPath({ statements }: TrustList, req: Request): Promise<Statement> {
  const statement = await statements.findOne({ _id: pathId(req) });
  if (!statement) throw notFound('trust statement', pathId(req));
  return statement;
}

export const listStatements = route(
  {
    id: 'listStatements',
    method: 'get',
    path: STATEMENTS,
    summary: 'List the statements',
    query: {
      subject: optionalQuery(z.string()),
      type: optionalQuery(z.string()),
      active: booleanQuery(),
      ...PAGING,
    },
    answers: { 200: pageOf(shownStatement) },
  },
  async ({ statements }: TrustList, { query, answer }) => {
    const { page, size, active, ...equal } = await query();
    const now = activeAt(new Date());
    const activity = active === undefined ? {} : active ? now : { $nor: [now] };
    return answer(200, await findPage({ page, size }, statements, { ...equal, ...activity }, showStatement));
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
    await trustList.statements.updateOne(
      { _id: pathId(req), revokedAt: null },
      { $set: { revokedAt: new Date(), ...statusChange(Status.revoked) } },
    );
    const statement = await statementInPath(trustList, req);
    return answer((await trustList.publisher.publishInTime(statement)) ? 200 : 202, showStatement(statement));
  },
);
