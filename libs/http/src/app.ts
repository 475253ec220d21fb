import { IncomingMessage, type ServerOptions, ServerResponse } from 'node:http';
import { messageOf, quote } from '@svc-trust/encoding';
import type { CommonValues } from '@svc-trust/settings';
import express, {
  type ErrorRequestHandler,
  type Express,
  type Request,
  type RequestHandler,
  type Response,
} from 'express';
import { Histogram, type Registry } from 'prom-client';
import type { Logger } from 'winston';
import { ApiError, toApiError } from './errors';
import { ANSWERED } from './memory-budget';
import { startTrace, traceOf } from './trace';

interface AppOptions {
  settings: Pick<CommonValues, 'TRUST_PROXY'>;
  log: Logger;
  metrics: Registry;
}

type RefusalSender = (res: Response, refusal: ApiError) => void;

/** The shell around a service's routes: tracing, logs and metrics in front, and errors behind. */
export function createHttpApp(
  { settings, log, metrics }: AppOptions,
  addRoutes: (app: Express) => void,
  sendRefusal: RefusalSender = (res, refusal) => res.json(refusal.toDto()),
): Express {
  const app = express();
  app.disable('x-powered-by').disable('etag');
  // An ingress matches paths by case, so /MANAGEMENT must not be a way around its rules.
  app.enable('case sensitive routing');
  app.set('trust proxy', settings.TRUST_PROXY);
  app.use(observe(log, metrics));
  addRoutes(app);
  log.debug('routes', { routes: routesOf(app) });
  app.use((req) => {
    throw noSuchRoute(app, req);
  });
  app.use(answerError(log, sendRefusal));
  return app;
}

/** Requests that are born with Express's prototypes. Swapping one in later slows down every use of the object. */
export function messageClassesOf(app: Express): ServerOptions {
  class AppRequest extends IncomingMessage {}
  class AppResponse<Req extends IncomingMessage> extends ServerResponse<Req> {
    override end(...args: unknown[]): this {
      this.emit(ANSWERED);
      return super.end(...(args as []));
    }
  }
  app.request = Object.setPrototypeOf(AppRequest.prototype, app.request) as Express['request'];
  app.response = Object.setPrototypeOf(AppResponse.prototype, app.response) as Express['response'];
  return { IncomingMessage: AppRequest, ServerResponse: AppResponse };
}

/**
 * A public route, at the root and under the path of the service's external URL: it works whether or not a
 * proxy strips that path. Management routes are never served under it.
 */
export function publicPaths(externalUrl: string, route: string): string[] {
  const base = basePathPattern(externalUrl);
  return base ? [route, base + route] : [route];
}

/** The path of a base URL, with the characters that mean something in a route escaped. */
export function basePathPattern(url: string): string {
  return new URL(url).pathname.replace(/\/$/, '').replace(/[{}()[\]+?!:*\\]/g, '\\$&');
}

/** Sends a token with exactly this Content-Type. Express would add a charset, which some wallets refuse. */
export function sendExactly(res: Response, mediaType: string, body: string | Buffer): void {
  res.setHeader('content-type', mediaType).setHeader('content-length', Buffer.byteLength(body)).end(body);
}

function observe(log: Logger, metrics: Registry): RequestHandler {
  const durations = new Histogram({
    name: 'svc_http_request_duration_seconds',
    help: 'Time from a request to its answer',
    labelNames: ['method', 'route', 'status'],
    buckets: [0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5],
    registers: [metrics],
  });
  return (req, res, next) => {
    const start = performance.now();
    const trace = (res.locals.trace = startTrace(req.headers));
    res.setHeader('x-request-id', trace.requestId);
    res.setHeader('cache-control', 'no-store');
    res.setHeader('x-content-type-options', 'nosniff');
    res.on('finish', () => {
      const ms = performance.now() - start;
      // The route's pattern and never the URL, which can hold ids and codes that give access.
      const route = String((req.route as { path: string | string[] } | undefined)?.path ?? 'none');
      const [{ method }, { statusCode: status }, { requestId, traceparent }] = [req, res, trace];
      durations.observe({ method, route, status }, ms / 1000);
      const code: unknown = res.locals.errorCode;
      log.log({
        level: 'info',
        message: 'request',
        method,
        route,
        status,
        ms: Math.round(ms),
        code,
        requestId,
        traceparent,
      });
    });
    next();
  };
}

interface RouterLayer {
  route?: { path: string | string[]; methods: Record<string, boolean> };
  match(path: string): boolean;
}

function routesOf(app: Express): string[] {
  return (app.router.stack as unknown as RouterLayer[]).flatMap(({ route }) =>
    Object.keys(route?.methods ?? {}).map((method) => `${method.toUpperCase()} ${String(route?.path)}`),
  );
}

function noSuchRoute(app: Express, { method, path }: Request): ApiError {
  const allowed = (app.router.stack as unknown as RouterLayer[])
    .flatMap((layer) => (layer.route && layer.match(path) ? Object.keys(layer.route.methods) : []))
    .map((name) => name.toUpperCase());
  if (allowed.length === 0 || allowed.includes(method)) {
    return new ApiError(404, 'not_found', `this service has no route ${method} ${quote(path)}`);
  }
  const allow = [...new Set(allowed)].join(', ');
  return new ApiError(405, 'method_not_allowed', `${quote(path)} takes ${allow}, not ${method}`, { allow });
}

function answerError(log: Logger, sendRefusal: RefusalSender): ErrorRequestHandler {
  return (error: unknown, _req, res, next) => {
    const trace = traceOf(res);
    const refusal = toApiError(error, trace.requestId);
    if (refusal.status === 500)
      log.error('unexpected error', { error: (error as Error).stack ?? String(error), ...trace });
    if (refusal.status === 503)
      log.warn(refusal.message, { error: refusal.cause && messageOf(refusal.cause), ...trace });
    if (res.headersSent) {
      res.emit(ANSWERED);
      next(error);
      return;
    }
    res.locals.errorCode = refusal.code;
    sendRefusal(res.status(refusal.status).set(refusal.headers), refusal);
  };
}
