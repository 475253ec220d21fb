import {
  addPublicRoutes,
  addRoutes,
  type Api,
  createHttpApp,
  limitByAddress,
  publicPaths,
  requireKey,
  serveApiReference,
  toOAuthDto,
} from '@svc-trust/http';
import type { Express } from 'express';
import * as applications from './applications/routes';
import { listAuditRecords } from './audit/routes';
import * as identifiersOf from './identifiers/operator-routes';
import * as identifiers from './identifiers/routes';
import * as partners from './partners/routes';
import type { Registry } from './registry';
import * as statusLists from './status-lists/routes';
import { grantTokens } from './tokens/grant-tokens';

const PUBLIC_ROUTES = [identifiers.readDidLog, identifiers.readWitnessFile, statusLists.readStatusList];

/** Each of them checks the application's token itself. */
const AUTHORING_ROUTES = [
  identifiers.createIdentifierEntry,
  identifiers.listIdentifierEntries,
  identifiers.getIdentifierEntry,
  identifiers.uploadDidLog,
  identifiers.uploadWitnessFile,
  statusLists.createStatusListEntry,
  statusLists.listStatusListEntries,
  statusLists.getStatusListEntry,
  statusLists.uploadStatusList,
  statusLists.uploadSwissStatusList,
];

const MANAGEMENT_ROUTES = [
  partners.createPartner,
  partners.listPartners,
  partners.getPartner,
  partners.changePartner,
  partners.deletePartner,
  identifiersOf.listIdentifierEntriesOf,
  identifiersOf.createIdentifierEntryOf,
  identifiersOf.getIdentifierEntryOf,
  identifiersOf.uploadDidLogOf,
  statusLists.listStatusListEntriesOf,
  applications.createApplication,
  applications.listApplications,
  applications.getApplication,
  applications.changeApplication,
  applications.deleteApplication,
  applications.replaceCredentials,
  listAuditRecords,
];

export const api: Api = {
  title: 'Registry',
  description:
    'The operator registers partners. Their applications publish DID logs and status lists. Anyone may read those.',
  securitySchemes: { management: 'The OPERATOR_TOKEN.', application: 'An access token from /oauth/token.' },
  routes: [...PUBLIC_ROUTES, grantTokens, ...AUTHORING_ROUTES, ...MANAGEMENT_ROUTES],
};

export function createApp(registry: Registry): Express {
  const { settings } = registry;
  return createHttpApp(
    registry,
    (router) => {
      addPublicRoutes(router, registry, PUBLIC_ROUTES, {
        limit: limitByAddress(registry, 'reads', 'PUBLIC_READ_RATE_LIMIT_PER_MINUTE'),
        pathsOf: (path) => publicPaths(settings.EXTERNAL_URL, path),
      });
      addRoutes(router, registry, [grantTokens], limitByAddress(registry, 'token'));
      addRoutes(router, registry, AUTHORING_ROUTES);
      router.use('/management', requireKey(registry.log, settings.OPERATOR_TOKEN, 'operator token'));
      addRoutes(router, registry, MANAGEMENT_ROUTES);
      serveApiReference(router, api);
    },
    (res, refusal) => res.json(res.req.path === grantTokens.path ? toOAuthDto(refusal) : refusal.toDto()),
  );
}
