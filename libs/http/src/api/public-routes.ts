import type { CommonValues } from '@svc-trust/settings';
import type { RequestHandler } from 'express';
import { allowBrowsers } from '../cors';
import type { Router } from '../router';
import type { Route } from './route';

/** Routes for wallets and anyone else: browsers may call them, and `limit` counts each client. */
export function addPublicRoutes<Context extends { settings: Pick<CommonValues, 'CORS_ALLOWED_ORIGINS'> }>(
  router: Router,
  context: Context,
  routes: readonly Route<Context>[],
  { limit, pathsOf = (path) => [path] }: { limit: RequestHandler; pathsOf?: (path: string) => string[] },
): void {
  const cors = allowBrowsers(context);
  for (const { method, path, handlerFor } of routes) {
    router.options(pathsOf(path), cors);
    router[method](pathsOf(path), cors, limit, handlerFor(context));
  }
}

/**
 * A public route, at the root and under the path of the service's external URL: it works whether or not a
 * proxy strips that path. Management routes are never served under it.
 */
export function publicPaths(externalUrl: string | undefined, path: string): string[] {
  const base = externalUrl && basePathPattern(externalUrl);
  return base ? [path, base + path] : [path];
}

/** The path of a base URL, with the characters that mean something in a route escaped. */
export function basePathPattern(url: string): string {
  return new URL(url).pathname.replace(/\/$/, '').replace(/[{}()[\]+?!:*\\]/g, '\\$&');
}
