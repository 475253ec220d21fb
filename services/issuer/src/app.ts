import {
  allowBrowsers,
  authenticateManagement,
  basePathPattern,
  createHttpApp,
  limitByAddress,
  publicPaths,
  serveApiReference,
} from '@svc-trust/http';
import type { Express, RequestHandler } from 'express';
import openApi from '../openapi.json' with { type: 'json' };
import { collectCredential, collectDeferredCredential } from './credentials/collect';
import { takeNotification } from './credentials/take-notification';
import { grantToken } from './grants/grant-token';
import type { Issuer } from './issuer';
import { serveAuthorizationServer, serveIssuerMetadata, serveTypeMetadata } from './metadata/routes';
import { grantNonce } from './nonces/grant-nonce';
import { changeStatus, supplyClaims } from './offers/change-offer';
import { createOffer } from './offers/create-offer';
import { getOffer, getStatus, serveOfferByReference } from './offers/read-offer';
import { changeStatusListKey, createStatusList, getStatusList, listStatusLists } from './status-lists/routes';

export function createApp(issuer: Issuer): Express {
  const { url } = issuer.identity;
  const cors = allowBrowsers(issuer);
  const limit = limitByAddress(issuer, 'wallet');
  const paths = (route: string): string[] => publicPaths(url, route);
  // RFC 8414 puts the issuer's path behind the well-known name; older wallets put it in front.
  const wellKnown = (name: string): string[] => [
    ...new Set([...paths(`/.well-known/${name}`), `/.well-known/${name}${basePathPattern(url)}`]),
  ];

  return createHttpApp(issuer, (app) => {
    const wallet = (method: 'get' | 'post', routes: string[], handler: RequestHandler): void => {
      app.options(routes, cors);
      app[method](routes, cors, limit, handler);
    };
    wallet('post', paths('/oid4vci/api/token'), grantToken(issuer));
    wallet('post', paths('/oid4vci/api/nonce'), grantNonce(issuer));
    wallet('post', paths('/oid4vci/api/credential'), collectCredential(issuer));
    wallet('post', paths('/oid4vci/api/deferred_credential'), collectDeferredCredential(issuer));
    wallet('post', paths('/oid4vci/api/notification'), takeNotification(issuer));
    wallet('get', paths('/oid4vci/api/credential_offer/:reference'), serveOfferByReference(issuer));
    wallet('get', paths('/oid4vci/vct/:name'), serveTypeMetadata(issuer));
    wallet('get', wellKnown('openid-credential-issuer'), serveIssuerMetadata(issuer));
    wallet('get', wellKnown('oauth-authorization-server'), serveAuthorizationServer(issuer));
    wallet('get', wellKnown('openid-configuration'), serveAuthorizationServer(issuer));

    app.use('/management', authenticateManagement(issuer));
    app.post('/management/api/credentials', createOffer(issuer));
    app.get('/management/api/credentials/:id', getOffer(issuer));
    app.patch('/management/api/credentials/:id', supplyClaims(issuer));
    app.get('/management/api/credentials/:id/status', getStatus(issuer));
    app.patch('/management/api/credentials/:id/status', changeStatus(issuer));
    app.post('/management/api/status-list', createStatusList(issuer));
    app.get('/management/api/status-list', listStatusLists(issuer));
    app.get('/management/api/status-list/:id', getStatusList(issuer));
    app.patch('/management/api/status-list/:id', changeStatusListKey(issuer));
    serveApiReference(app, openApi);
  });
}
