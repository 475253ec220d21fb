import { quote } from '@svc-trust/encoding';
import type { Express, RequestHandler } from 'express';
import { ApiError } from './errors';

const METHODS = ['get', 'post', 'put', 'patch', 'delete', 'options', 'all'] as const;

export type Router = Record<
  (typeof METHODS)[number],
  (path: string | string[], ...handlers: RequestHandler[]) => void
> &
  Pick<Express, 'use'>;

/** Adds routes to an app, and behind them 405 and 404. Express does not say which routes it has, so this lists them. */
export function addRoutesTo(app: Express, addRoutes: (router: Router) => void): string[] {
  const routes: { method: string; path: string | string[] }[] = [];
  const adders = METHODS.map((method) => {
    const add: Router['get'] = (path, ...handlers) => {
      routes.push({ method: method.toUpperCase(), path });
      app[method](path, ...handlers);
    };
    return [method, add];
  });
  addRoutes({ ...Object.fromEntries(adders), use: app.use.bind(app) } as Router);

  for (const { method, path } of routes) {
    app.all(path, (_req, res, next) => {
      res.locals.allowed = [...((res.locals.allowed ?? []) as string[]), method];
      next();
    });
  }
  app.use(({ method, path }, res) => {
    const allow = [...new Set(res.locals.allowed as string[] | undefined)].join(', ');
    if (!allow) throw new ApiError(404, 'not_found', `this service has no route ${method} ${quote(path)}`);
    throw new ApiError(405, 'method_not_allowed', `${quote(path)} takes ${allow}, not ${method}`, { allow });
  });
  return routes.map(({ method, path }) => `${method} ${String(path)}`);
}
