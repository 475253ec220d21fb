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
import { submitQuery } from './queries/submit-query';
import { createStatement } from './statements/create-statement';
import {
  getStatement,
  listSigningKeys,
  listStatements,
  revokeStatement,
} from './statements/manage-statements';
import { statementsAbout } from './statements/serve-statements';
import { V2_ROUTES } from './statements/serve-v2';
import type { TrustList } from './trust-list';

const PUBLIC_ROUTES = [statementsAbout, ...V2_ROUTES];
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
  securitySchemes: { verifier: 'One of QUERY_SUBMISSION_KEYS.' },
  routes: [...PUBLIC_ROUTES, submitQuery, ...MANAGEMENT_ROUTES],
};

export function createApp(trustList: TrustList): Express {
  const limit = limitByAddress(trustList, 'reads', 'PUBLIC_READ_RATE_LIMIT_PER_MINUTE');
  return createHttpApp(trustList, (router) => {
    addPublicRoutes(router, trustList, PUBLIC_ROUTES, { limit });
    addRoutes(router, trustList, [submitQuery], limitByAddress(trustList, 'queries'));
    router.use('/management', authenticateManagement(trustList));
    addRoutes(router, trustList, MANAGEMENT_ROUTES);
    serveApiReference(router, api);
  });
}
