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
import type { Express } from 'express';
import { collectCredential, collectDeferredCredential } from './credentials/collect';
import { notify } from './credentials/take-notification';
import { grantToken } from './grants/grant-token';
import type { Issuer } from './issuer';
import * as metadata from './metadata/routes';
import { grantNonce } from './nonces/grant-nonce';
import { changeStatus, supplyClaims } from './offers/change-offer';
import { createOffer } from './offers/create-offer';
import { getCredential, getOfferByReference, getStatus } from './offers/read-offer';
import { changeStatusListKey, createStatusList, listSigningKeys, revokeEntries } from './status-lists/routes';

const WALLET_ROUTES = [
  grantToken,
  grantNonce,
  collectCredential,
  collectDeferredCredential,
  notify,
  getOfferByReference,
  metadata.getTypeMetadata,
  metadata.getIssuerMetadata,
  metadata.getAuthorizationServer,
  metadata.getOpenidConfiguration,
];

const MANAGEMENT_ROUTES = [
  createOffer,
  getCredential,
  supplyClaims,
  getStatus,
  changeStatus,
  createStatusList,
  listStatusLists,
  getStatusList,
  changeStatusListKey,
  revokeEntries,
  listSigningKeys,
];

export const api: Api = {
  title: 'Issuer',
  description:
    'A business system offers credentials and changes their status. Wallets collect them over OpenID4VCI 1.0.',
  securitySchemes: { wallet: 'The access token. One that is bound to a key uses the scheme DPoP.' },
  routes: [...MANAGEMENT_ROUTES, ...WALLET_ROUTES],
};

/** RFC 8414 puts the issuer's path behind a well-known name; older wallets put it in front. */
function walletPaths(url: string, path: string): string[] {
  const paths = publicPaths(url, path);
  return path.startsWith('/.well-known/') ? [...new Set([...paths, path + basePathPattern(url)])] : paths;
}

export function createApp(issuer: Issuer): Express {
  return createHttpApp(issuer, (router) => {
    addPublicRoutes(router, issuer, WALLET_ROUTES, {
      limit: limitByAddress(issuer, 'wallet'),
      pathsOf: (path) => walletPaths(issuer.identity.url, path),
    });
    router.use('/management', authenticateManagement(issuer));
    addRoutes(router, issuer, MANAGEMENT_ROUTES);
    serveApiReference(router, api);
  });
}
