import { messageOf } from '@svc-trust/encoding';
import type { CommonValues } from '@svc-trust/settings';
import { type Span, tracer } from '@svc-trust/tracing';
import express, {
  type ErrorRequestHandler,
  type Express,
  type Request,
  type RequestHandler,
  type Response,
} from 'express';
import { Histogram, type Registry } from 'prom-client';
import type { Logger } from 'winston';
import { type ApiError, toApiError } from './errors';
import { addRoutesTo, type Router } from './router';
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
  addRoutes: (router: Router) => void,
  sendRefusal: RefusalSender = (res, refusal) => res.json(refusal.toDto()),
): Express {
  const app = express();
  app.disable('x-powered-by').disable('etag');
  // An ingress matches paths by case, so /MANAGEMENT must not be a way around its rules.
  app.enable('case sensitive routing');
  app.set('trust proxy', settings.TRUST_PROXY);
  app.use(observe(log, metrics));
  log.debug('routes', { routes: addRoutesTo(app, addRoutes) });
  app.use(answerError(log, sendRefusal));
  return app;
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
    const span = tracer?.startUnder(req.headers.traceparent, req.method, 'server', {
      'http.request.method': req.method,
    });
    if (span) trace.traceparent = span.traceparent;
    res.setHeader('x-request-id', trace.requestId);
    res.setHeader('cache-control', 'no-store');
    res.setHeader('x-content-type-options', 'nosniff');
    res.on('finish', () => {
      const ms = performance.now() - start;
      const route = routeOf(req);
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
    if (span) {
      res.on('close', () => span.end(outcomeOf(req, res)));
      span.run(next);
    } else next();
  };
}

/** The route's pattern and never the URL, which can hold ids and codes that give access. */
const routeOf = (req: Request): string =>
  String((req.route as { path: string | string[] } | undefined)?.path ?? 'none');

function outcomeOf(req: Request, res: Response): Parameters<Span['end']>[0] {
  const [route, status] = [routeOf(req), res.headersSent ? res.statusCode : undefined];
  const code = res.locals.errorCode as string | null | undefined;
  return {
    name: `${req.method} ${route}`,
    attributes: {
      'http.route': route,
      'http.response.status_code': status,
      'svc.error_code': code ?? undefined,
    },
    errorType: res.statusCode >= 500 ? String(status) : undefined,
  };
}

function answerError(log: Logger, sendRefusal: RefusalSender): ErrorRequestHandler {
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- Express knows an error handler by its four parameters
  return (error: unknown, _req, res, _next) => {
    const trace = traceOf(res);
    const refusal = toApiError(error, trace.requestId);
    if (refusal.status === 500)
      log.error('unexpected error', { error: (error as Error).stack ?? String(error), ...trace });
    if (refusal.status === 503)
      log.warn(refusal.message, { error: refusal.cause && messageOf(refusal.cause), ...trace });
    if (res.headersSent) {
      // Half an answer must not pass for a whole one. Ending it all the same returns its ticket.
      res.destroy().end();
      return;
    }
    res.locals.errorCode = refusal.code;
    sendRefusal(res.status(refusal.status).set(refusal.headers), refusal);
  };
}
