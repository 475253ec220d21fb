// The public routes of Trust Protocol 2.0.
import {
  booleanQuery,
  findPageInParts,
  notFound,
  optionalQuery,
  pageOf,
  PAGING,
  pathId,
  memoryBudgetOf,
  type Route,
  route,
} from '@svc-trust/http';
import {
  currentListPath,
  IDENTITY,
  isListType,
  isV2Type,
  type ListType,
  NON_COMPLIANCE,
  PROTECTED_TYPES,
  V2_TYPES,
  type V2Type,
} from '@svc-trust/trust';
import type { Request, Response } from 'express';
import * as z from 'zod';
import type { TrustList } from '../trust-list';
import { currentList } from './current-lists';
import { activeAt, type Statement } from './store';

const token = z.string().meta({ id: 'StatementToken', description: 'A compact JWT.' });
const ONE_TOKEN = {
  200: { description: 'The statement', body: { 'application/jwt': token, 'text/plain': token } },
};
const params = { type: z.enum(V2_TYPES) };

const tokenOf = ({ signed }: Pick<Statement, 'signed'>): string => JSON.parse(signed) as string;

/** The protocol names no media type, and some wallets ask for text. */
function mediaTypeFor(req: Request, res: Response): 'application/jwt' | 'text/plain' {
  res.vary('Accept');
  return req.accepts(['application/jwt', 'text/plain']) === 'text/plain' ? 'text/plain' : 'application/jwt';
}

function typeIn(req: Request): V2Type {
  const type = String(req.params.type);
  if (isV2Type(type)) return type;
  throw notFound('statement type', type);
}

const currentListRoute = (id: string, type: ListType, summary: string): Route<TrustList> =>
  route(
    { id, method: 'get', path: currentListPath(type), summary, answers: ONE_TOKEN },
    async (trustList: TrustList, { req, res, answerText }) =>
      answerText(200, mediaTypeFor(req, res), tokenOf(await currentList(trustList, type))),
  );

const listV2Statements = route(
  {
    id: 'listV2Statements',
    method: 'get',
    path: '/api/v2/:type',
    summary: 'List the statements of a type of protocol 2.0',
    params,
    query: { sub: optionalQuery(z.string()), filterActive: booleanQuery({ default: true }), ...PAGING },
    answers: { 200: pageOf(token) },
  },
  async (trustList: TrustList, { req, query, answerInParts }) => {
    const type = typeIn(req);
    const { sub, filterActive = true, ...paging } = await query();
    if (isListType(type)) await currentList(trustList, type);
    const filter = {
      type,
      ...(sub !== undefined && { subject: sub }),
      ...(filterActive && activeAt(new Date())),
    };
    return answerInParts(
      200,
      await findPageInParts(paging, trustList.statements, filter, tokenOf, memoryBudgetOf(req)),
    );
  },
);

const getV2Statement = route(
  {
    id: 'getV2Statement',
    method: 'get',
    path: '/api/v2/:type/:key',
    summary: "Read a statement by its jti, even an inactive one, or a DID's newest active identity statement",
    params,
    answers: ONE_TOKEN,
  },
  async ({ statements, statementById }: TrustList, { req, res, answerText }) => {
    const [type, key] = [typeIn(req), String(req.params.key)];
    const ofSubject =
      type === IDENTITY &&
      key.includes(':') &&
      (await statements.findOne(
        { subject: key, type, ...activeAt(new Date()) },
        { sort: { createdAt: -1 }, projection: { _id: 1 } },
      ));
    const statement = await statementById(
      ofSubject ? ofSubject._id : pathId(req, 'key'),
      memoryBudgetOf(req),
    );
    if (statement?.type !== type) throw notFound(type, key);
    return answerText(200, mediaTypeFor(req, res), tokenOf(statement));
  },
);

/** The lists come first, because their paths would match `:type` too. */
export const V2_ROUTES = [
  currentListRoute(
    'getProtectedTypes',
    PROTECTED_TYPES,
    'Read which types only authorised issuers may issue',
  ),
  currentListRoute('getNonCompliantActors', NON_COMPLIANCE, 'Read who is flagged as non-compliant'),
  listV2Statements,
  getV2Statement,
];
