import { authenticateManagement, createHttpApp, serveApiReference } from '@svc-trust/http';
import type { Express } from 'express';
import openApi from '../openapi.json' with { type: 'json' };
import type { Management } from './management';
import { createVerification } from './verifications/create-verification';
import { deleteVerification, getVerification } from './verifications/read-verification';

export function createApp(management: Management): Express {
  return createHttpApp(management, (app) => {
    app.use('/management', authenticateManagement(management));
    app.post('/management/api/verifications', createVerification(management));
    app.get('/management/api/verifications/:id', getVerification(management));
    app.delete('/management/api/verifications/:id', deleteVerification(management));
    serveApiReference(app, openApi);
  });
}
