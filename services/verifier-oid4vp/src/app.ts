import {
  allowBrowsers,
  createHttpApp,
  limitByAddress,
  publicPaths,
  serveApiReference,
} from '@svc-trust/http';
import type { Express, RequestHandler } from 'express';
import openApi from '../openapi.json' with { type: 'json' };
import { serveRequestObject } from './requests/serve-request-object';
import { takeSubmission } from './submissions/take-submission';
import type { Verifier } from './verifier';

export function createApp(verifier: Verifier): Express {
  const { EXTERNAL_URL } = verifier.settings;
  const cors = allowBrowsers(verifier);
  const limit = limitByAddress(verifier, 'wallet');

  return createHttpApp(verifier, (app) => {
    const wallet = (method: 'get' | 'post', route: string, handler: RequestHandler): void => {
      const routes = EXTERNAL_URL ? publicPaths(EXTERNAL_URL, route) : route;
      app.options(routes, cors);
      app[method](routes, cors, limit, handler);
    };
    wallet('get', '/oid4vp/api/request-object/:id', serveRequestObject(verifier));
    wallet('post', '/oid4vp/api/request-object/:id/response-data', takeSubmission(verifier));
    wallet('get', '/oid4vp/api/openid-client-metadata.json', (_req, res) => {
      res.json(verifier.clientMetadata.documentFor(verifier.identity.did));
    });
    serveApiReference(app, openApi);
  });
}
