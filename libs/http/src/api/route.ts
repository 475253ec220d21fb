import { pipeline } from 'node:stream/promises';
import type { Request, RequestHandler, Response } from 'express';
import type * as z from 'zod';
import { readJson } from '../body';
import type { Router } from '../router';
import type { JsonParts } from './json-parts';
import { type Query, queryReader, type QueryValues } from './query';

/** The schema of JSON, or schemas by media type. */
export type Content = z.ZodType | Record<string, z.ZodType>;

/** All that is said about a route. Validation, the OpenAPI document and the client's types come from it. */
export interface Declaration {
  /** The operation's name, and that of the client's method. */
  id: string;
  method: 'get' | 'post' | 'put' | 'patch' | 'delete';
  path: string;
  summary: string;
  /** One of the API's `securitySchemes`. Routes under /management need none. */
  security?: string;
  /** Path parameters are strings, and `id` is a UUID, unless they are here. */
  params?: Record<string, z.ZodType>;
  query?: Query;
  headers?: Record<string, z.ZodType>;
  body?: Content;
  /** By status. Refusals are thrown, and need no entry. */
  answers: Record<number, { description: string; body?: Content }>;
}

type JsonOf<Of> = Of extends z.ZodType
  ? z.output<Of>
  : Of extends { 'application/json': infer Schema }
    ? z.output<Schema>
    : never;
type JsonAnswer<Answer> = Answer extends { body: infer Body } ? [body: JsonOf<Body>] : [];
type MediaType<Answer> = Answer extends { body: infer Body }
  ? Body extends z.ZodType
    ? 'application/json'
    : keyof Body & string
  : never;

const ANSWERED = { [Symbol.toStringTag]: 'Answered' } as const;
/** Only `answer` and `answerText` give it, so the compiler sees that a handler ends in a declared answer. */
export type Answered = typeof ANSWERED;

export interface Exchange {
  req: Request;
  res: Response;
}

/** A request to a declared route. The handler asks for its input, so that it can authenticate first. */
export interface Call<Of extends Pick<Declaration, 'query' | 'body' | 'answers'>> extends Exchange {
  query: () => Promise<QueryValues<Of['query']>>;
  body: Of['body'] extends z.ZodType ? () => Promise<z.output<Of['body']>> : undefined;
  answer: <Status extends keyof Of['answers']>(
    status: Status,
    ...body: JsonAnswer<Of['answers'][Status]>
  ) => Answered;
  /** With exactly this Content-Type. Express would add a charset, which some wallets refuse. */
  answerText: <Status extends keyof Of['answers']>(
    status: Status,
    mediaType: `${MediaType<Of['answers'][Status]>}${'' | '; charset=utf-8'}`,
    text: string | Buffer,
  ) => Answered;
  /** For JSON that may be too large to hold at once. */
  answerInParts: <Status extends keyof Of['answers']>(
    status: Status,
    json: JsonParts<JsonAnswer<Of['answers'][Status]>[0]>,
  ) => Promise<Answered>;
}

export interface Route<Context> extends Declaration {
  handlerFor: (context: Context) => RequestHandler;
}

export function route<Context, Of extends Declaration>(
  declaration: Of,
  handle: (context: Context, call: Call<NoInfer<Of>>) => Answered | Promise<Answered>,
): Route<Context> {
  const readQuery = queryReader(declaration.query ?? {});
  const handlerFor =
    (context: Context): RequestHandler =>
    (req, res) =>
      handle(context, {
        req,
        res,
        query: () => readQuery(req),
        body: () => readJson(req, declaration.body as z.ZodType),
        answer: (status: number, json?: unknown) => send(res.status(status), json),
        answerText: (status: number, mediaType: string, text: string | Buffer) =>
          sendText(res.status(status), mediaType, text),
        answerInParts: (status: number, json: JsonParts<unknown>) => sendParts(res.status(status), json),
      } as unknown as Call<Of>);
  return { ...declaration, handlerFor };
}

function send(res: Response, json: unknown): Answered {
  if (json === undefined) res.end();
  else res.json(json);
  return ANSWERED;
}

function sendText(res: Response, mediaType: string, text: string | Buffer): Answered {
  res.setHeader('content-type', mediaType).setHeader('content-length', Buffer.byteLength(text)).end(text);
  return ANSWERED;
}

async function sendParts(res: Response, parts: JsonParts<unknown>): Promise<Answered> {
  // Until the first part is there, a failure can still be answered with its status.
  const first = await parts.next();
  res.type('json').write(first.done ? '' : first.value);
  await pipeline(parts, res).catch((error: unknown) => {
    if ((error as { code?: string }).code !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
  });
  return ANSWERED;
}

export function addRoutes<Context>(
  router: Router,
  context: Context,
  routes: readonly Route<Context>[],
  ...guards: RequestHandler[]
): void {
  for (const { method, path, handlerFor } of routes) router[method](path, ...guards, handlerFor(context));
}
