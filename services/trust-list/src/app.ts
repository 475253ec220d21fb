import {
  allowBrowsers,
  authenticateManagement,
  createHttpApp,
  limitByAddress,
  serveApiReference,
} from '@svc-trust/http';
import type { Express } from 'express';
import openApi from '../openapi.json' with { type: 'json' };
import { createStatement } from './statements/create-statement';
import { getStatement, listStatements, revokeStatement } from './statements/manage-statements';
import { serveStatements } from './statements/serve-statements';
import type { TrustList } from './trust-list';

const STATEMENTS = '/management/api/trust-statements';

export function createApp(trustList: TrustList): Express {
  const cors = allowBrowsers(trustList);
  const limitReads = limitByAddress(trustList, 'reads', 'PUBLIC_READ_RATE_LIMIT_PER_MINUTE');
  return createHttpApp(trustList, (app) => {
    app.options('/api/v1/truststatements/:subject', cors);
    app.get('/api/v1/truststatements/:subject', cors, limitReads, serveStatements(trustList));

    app.use('/management', authenticateManagement(trustList));
    app.post(STATEMENTS, createStatement(trustList));
    app.get(STATEMENTS, listStatements(trustList));
    app.get(`${STATEMENTS}/:id`, getStatement(trustList));
    app.delete(`${STATEMENTS}/:id`, revokeStatement(trustList));
    serveApiReference(app, openApi);
  });
}
