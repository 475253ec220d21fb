import {
  addPublicRoutes,
  addRoutes,
  type Api,
  authenticateManagement,
  basePathPattern,
  createHttpApp,
  limitByAddress,
  publicPaths,
  serveApiReference,
} from '@svc-trust/http';
import { getStatusList, listStatusLists } from '@svc-trust/status-lists';
import type { Express, RequestHandler } from 'express';
import { pushRequest } from './authorization/push-request';
import { sendRefusal } from './authorization/refusal-page';
import { authorize, finishSignIn } from './authorization/sign-in';
import { collectCredential, collectDeferredCredential } from './credentials/collect';
import { notify } from './credentials/take-notification';
import { grantToken } from './grants/grant-token';
import type { Issuer } from './issuer';
import * as documents from './metadata/document-routes';
import * as metadata from './metadata/routes';
import { grantNonce } from './nonces/grant-nonce';
import { changeStatus, supplyClaims } from './offers/change-offer';
import { checkNewOffer } from './offers/check-offer';
import { createOffer } from './offers/create-offer';
import { getOffer, getOfferStatus } from './offers/offer-routes';
import { getCredential, getOfferByReference, getStatus } from './offers/read-offer';
import { listCredentials } from './search/list-credentials';
import { changeStatuses, getStatusChange, listSkipped } from './status-changes/routes';
import {
  changeStatusListKey,
  createStatusList,
  listSigningKeys,
  republishStatusList,
  revokeEntries,
} from './status-lists/routes';
import { serveStatusList } from './status-lists/serve-list';
import * as types from './types/routes';
import { eraseCredential } from './upkeep/erasure';

const BROWSER_ROUTES = [authorize, finishSignIn];

const WALLET_ROUTES = [
  pushRequest,
  grantToken,
  grantNonce,
  collectCredential,
  collectDeferredCredential,
  notify,
  getOfferByReference,
  documents.getTypeMetadata,
  documents.getOcaBundle,
  documents.getCredentialSchema,
  metadata.getIssuerMetadata,
  metadata.getAuthorizationServer,
  metadata.getOpenidConfiguration,
];

const MANAGEMENT_ROUTES = [
  createOffer,
  checkNewOffer,
  listCredentials,
  getCredential,
  eraseCredential,
  supplyClaims,
  getStatus,
  changeStatus,
  getOffer,
  getOfferStatus,
  changeStatuses,
  getStatusChange,
  listSkipped,
  types.listCredentialTypes,
  types.getCredentialType,
  types.putCredentialType,
  types.deleteCredentialType,
  createStatusList,
  listStatusLists,
  getStatusList,
  changeStatusListKey,
  republishStatusList,
  revokeEntries,
  listSigningKeys,
];

export const api: Api = {
  title: 'Issuer',
  description:
    'A business system offers credentials and changes their status. Wallets collect them over OpenID4VCI 1.0.',
  securitySchemes: { wallet: 'The access token. One that is bound to a key uses the scheme DPoP.' },
  routes: [...MANAGEMENT_ROUTES, ...WALLET_ROUTES, ...BROWSER_ROUTES, serveStatusList],
};

/** RFC 8414 puts the issuer's path behind a well-known name; older wallets put it in front. */
function walletPaths(url: string, path: string): string[] {
  const paths = publicPaths(url, path);
  return path.startsWith('/.well-known/') ? [...new Set([...paths, path + basePathPattern(url)])] : paths;
}

const forBrowser: RequestHandler = (_req, res, next) => {
  res.locals.isForBrowser = true;
  next();
};

export function createApp(issuer: Issuer): Express {
  const pathsOf = (path: string): string[] => walletPaths(issuer.identity.url, path);
  const limit = limitByAddress(issuer, 'wallet');
  return createHttpApp(
    issuer,
    (router) => {
      addPublicRoutes(router, issuer, WALLET_ROUTES, { limit, pathsOf });
      addPublicRoutes(router, issuer, [serveStatusList], {
        limit: limitByAddress(issuer, 'read', 'PUBLIC_READ_RATE_LIMIT_PER_MINUTE'),
        pathsOf,
      });
      for (const { path, handlerFor } of BROWSER_ROUTES)
        router.get(pathsOf(path), forBrowser, limit, handlerFor(issuer));
      router.use('/management', authenticateManagement(issuer));
      addRoutes(router, issuer, MANAGEMENT_ROUTES);
      serveApiReference(router, api);
    },
    sendRefusal,
  );
}
