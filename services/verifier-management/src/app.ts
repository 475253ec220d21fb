import {
  addRoutes,
  type Api,
  authenticateManagement,
  createHttpApp,
  serveApiReference,
} from '@svc-trust/http';
import type { Express } from 'express';
import type { Management } from './management';
import { EXAMPLE_ISSUER } from './verifications/create-request';
import { createVerification } from './verifications/create-verification';
import { deleteVerification, getVerification, listVerifications } from './verifications/read-verification';

const ROUTES = [createVerification, listVerifications, getVerification, deleteVerification];

export const api: Api = {
  title: 'Verifier management',
  description: 'A business system asks for credentials here, and reads the results.',
  routes: ROUTES,
};

export function createApp(management: Management): Express {
  return createHttpApp(management, (router) => {
    router.use('/management', authenticateManagement(management));
    addRoutes(router, management, ROUTES);
    serveApiReference(router, api, new Map([[EXAMPLE_ISSUER, management.settings.API_EXAMPLE_ISSUER_DID]]));
  });
}
