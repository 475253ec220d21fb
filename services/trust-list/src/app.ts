import {
  addPublicRoutes,
  addRoutes,
  type Api,
  authenticateManagement,
  createHttpApp,
  limitByAddress,
  serveApiReference,
} from '@svc-trust/http';
import { listStatusLists, revokeEntriesRoute } from '@svc-trust/status-lists';
import type { Express } from 'express';
import { closeStatusList } from './close-list';
import { createStatement } from './statements/create-statement';
import {
  getStatement,
  listSigningKeys,
  listStatements,
  revokeStatement,
} from './statements/manage-statements';
import { statementsAbout } from './statements/serve-statements';
import type { TrustList } from './trust-list';

const PUBLIC_ROUTES = [statementsAbout];
const MANAGEMENT_ROUTES = [
  createStatement,
  listStatements,
  getStatement,
  revokeStatement,
  listSigningKeys,
  listStatusLists,
  closeStatusList,
  revokeEntriesRoute(),
];

export const api: Api = {
  title: 'Trust list',
  description: 'A governing body says who is who, and what they may issue or verify. Anyone may read that.',
  routes: [...PUBLIC_ROUTES, ...MANAGEMENT_ROUTES],
};

export function createApp(trustList: TrustList): Express {
  const limit = limitByAddress(trustList, 'reads', 'PUBLIC_READ_RATE_LIMIT_PER_MINUTE');
  return createHttpApp(trustList, (router) => {
    addPublicRoutes(router, trustList, PUBLIC_ROUTES, { limit });
    router.use('/management', authenticateManagement(trustList));
    addRoutes(router, trustList, MANAGEMENT_ROUTES);
    serveApiReference(router, api);
  });
}
