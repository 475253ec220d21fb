import { STATUS_LIST_MEDIA_TYPE } from '@svc-trust/credentials';
import {
  allowBrowsers,
  createHttpApp,
  limitByAddress,
  publicPaths,
  requireKey,
  serveApiReference,
} from '@svc-trust/http';
import type { Express, RequestHandler } from 'express';
import openApi from '../openapi.json' with { type: 'json' };
import * as applications from './applications/routes';
import { listAuditRecords } from './audit/routes';
import { createEntry, getEntry, listEntries } from './entries/routes';
import { serveFile } from './entries/serve-file';
import { identifierKind } from './identifiers/kind';
import { uploadLog } from './identifiers/upload-log';
import { uploadWitnessFile } from './identifiers/upload-witness-file';
import * as partners from './partners/routes';
import type { Registry } from './registry';
import { statusListKind } from './status-lists/kind';
import { uploadStatusList } from './status-lists/upload-status-list';
import { grantTokens } from './tokens/grant-tokens';

const PARTNERS = '/management/api/partners';
const APPLICATIONS = `${PARTNERS}/:partner/applications`;
const IDENTIFIERS = '/api/v1/identifier/business-entities/:partner/identifier-entries';
const STATUS_LISTS = '/api/v1/status/business-entities/:partner/status-list-entries';

export function createApp(registry: Registry): Express {
  const { settings } = registry;
  const identifiers = identifierKind(registry);
  const statusLists = statusListKind(registry);
  const cors = allowBrowsers(registry);
  const limitReads = limitByAddress(registry, 'reads', 'PUBLIC_READ_RATE_LIMIT_PER_MINUTE');

  return createHttpApp(registry, (app) => {
    const publicRead = (route: string, handler: RequestHandler): void => {
      const paths = publicPaths(settings.EXTERNAL_URL, route);
      app.options(paths, cors);
      app.get(paths, cors, limitReads, handler);
    };
    publicRead('/api/v1/statuslist/:id.jwt', serveFile(statusLists, 'file', STATUS_LIST_MEDIA_TYPE));
    publicRead('/api/v1/did/:id/did.jsonl', serveFile(identifiers, 'file', 'application/jsonl+json'));
    publicRead('/api/v1/did/:id/did-witness.json', serveFile(identifiers, 'witnessFile', 'application/json'));

    app.post('/oauth/token', limitByAddress(registry, 'token'), grantTokens(registry));

    app.post(IDENTIFIERS, createEntry(registry, identifiers));
    app.get(IDENTIFIERS, listEntries(registry, identifiers, 'application'));
    app.get(`${IDENTIFIERS}/:id`, getEntry(registry, identifiers));
    app.put(`${IDENTIFIERS}/:id`, uploadLog(registry, identifiers));
    app.put(`${IDENTIFIERS}/:id/did-witness.json`, uploadWitnessFile(registry, identifiers));

    app.post(STATUS_LISTS, createEntry(registry, statusLists));
    app.get(STATUS_LISTS, listEntries(registry, statusLists, 'application'));
    app.get(`${STATUS_LISTS}/:id`, getEntry(registry, statusLists));
    app.put(`${STATUS_LISTS}/:id`, uploadStatusList(registry, statusLists));

    app.use('/management', requireKey(settings.OPERATOR_TOKEN, 'operator token'));
    app.post(PARTNERS, partners.createPartner(registry));
    app.get(PARTNERS, partners.listPartners(registry));
    app.get(`${PARTNERS}/:partner`, partners.getPartner(registry));
    app.patch(`${PARTNERS}/:partner`, partners.changePartner(registry));
    app.delete(`${PARTNERS}/:partner`, partners.deletePartner(registry));
    app.get(`${PARTNERS}/:partner/identifier-entries`, listEntries(registry, identifiers, 'operator'));
    app.get(`${PARTNERS}/:partner/status-list-entries`, listEntries(registry, statusLists, 'operator'));
    app.post(APPLICATIONS, applications.createApplication(registry));
    app.get(APPLICATIONS, applications.listApplications(registry));
    app.get(`${APPLICATIONS}/:id`, applications.getApplication(registry));
    app.patch(`${APPLICATIONS}/:id`, applications.changeApplication(registry));
    app.delete(`${APPLICATIONS}/:id`, applications.deleteApplication(registry));
    app.post(`${APPLICATIONS}/:id/credentials`, applications.replaceCredentials(registry));
    app.get('/management/api/audit', listAuditRecords(registry));
    serveApiReference(app, openApi);
  });
}
