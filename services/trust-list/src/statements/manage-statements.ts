import { Status } from '@svc-trust/credentials';
import { findPage, notFound, optionalQuery, pathId, readParameters } from '@svc-trust/http';
import { statusChange } from '@svc-trust/status-lists';
import type { Request, RequestHandler } from 'express';
import type { TrustList } from '../trust-list';
import { activeAt, showStatement, type Statement } from './store';

const listFilters = [
  optionalQuery('subject'),
  optionalQuery('type'),
  optionalQuery('active').toLowerCase().isIn(['true', 'false']).withMessage('must be true or false'),
];

async function statementInPath({ statements }: TrustList, req: Request): Promise<Statement> {
  const statement = await statements.findOne({ _id: pathId(req) });
  if (!statement) throw notFound('trust statement', pathId(req));
  return statement;
}

export function listStatements({ statements }: TrustList): RequestHandler {
  return async (req, res) => {
    const { active, ...equal } = await readParameters<{ subject?: string; type?: string; active?: string }>(
      req,
      listFilters,
    );
    const now = activeAt(new Date());
    const activity = active === undefined ? {} : active === 'true' ? now : { $nor: [now] };
    res.json(await findPage(req, statements, { ...equal, ...activity }, showStatement));
  };
}

export function getStatement(trustList: TrustList): RequestHandler {
  return async (req, res) => {
    res.json(showStatement(await statementInPath(trustList, req)));
  };
}

export function revokeStatement(trustList: TrustList): RequestHandler {
  return async (req, res) => {
    await trustList.statements.updateOne(
      { _id: pathId(req), revokedAt: null },
      { $set: { revokedAt: new Date(), ...statusChange(Status.revoked) } },
    );
    const statement = await statementInPath(trustList, req);
    res
      .status((await trustList.publisher.publishInTime(statement)) ? 200 : 202)
      .json(showStatement(statement));
  };
}
