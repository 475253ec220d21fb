import {
  addPublicRoutes,
  type Api,
  createHttpApp,
  limitByAddress,
  publicPaths,
  serveApiReference,
} from '@svc-trust/http';
import type { Express } from 'express';
import {
  getBrowserRequests,
  getClientMetadata,
  getRequestObject,
  postForRequestObject,
} from './requests/routes';
import { submitBrowserResponse, submitResponse } from './submissions/routes';
import type { Verifier } from './verifier';

const ROUTES = [
  getRequestObject,
  postForRequestObject,
  submitResponse,
  getBrowserRequests,
  submitBrowserResponse,
  getClientMetadata,
];

export const api: Api = {
  title: 'Verifier for wallets',
  description: "OpenID4VP. A wallet gets these URLs from a verification's deeplink.",
  routes: ROUTES,
};

export function createApp(verifier: Verifier): Express {
  return createHttpApp(verifier, (router) => {
    addPublicRoutes(router, verifier, ROUTES, {
      limit: limitByAddress(verifier, 'wallet'),
      pathsOf: (path) => publicPaths(verifier.settings.EXTERNAL_URL, path),
    });
    serveApiReference(router, api);
  });
}
