import { authenticateManagement, createHttpApp, serveApiReference } from '@svc-trust/http';
import type { Express } from 'express';
import openApi from '../openapi.json' with { type: 'json' };
import * as deliveries from './deliveries/routes';
import type { Dispatcher } from './dispatcher';
import * as endpoints from './endpoints/routes';

const ENDPOINTS = '/management/api/webhook-endpoints';
const DELIVERIES = '/management/api/webhook-deliveries';

export function createApp(dispatcher: Dispatcher): Express {
  return createHttpApp(dispatcher, (app) => {
    app.use('/management', authenticateManagement(dispatcher));
    app.post(ENDPOINTS, endpoints.createEndpoint(dispatcher));
    app.get(ENDPOINTS, endpoints.listEndpoints(dispatcher));
    app.get(`${ENDPOINTS}/:id`, endpoints.getEndpoint(dispatcher));
    app.patch(`${ENDPOINTS}/:id`, endpoints.changeEndpoint(dispatcher));
    app.delete(`${ENDPOINTS}/:id`, endpoints.deleteEndpoint(dispatcher));
    app.post(`${ENDPOINTS}/:id/rotate-secret`, endpoints.rotateSecret(dispatcher));
    app.post(`${ENDPOINTS}/:id/replay`, deliveries.replayFailed(dispatcher));
    app.get(DELIVERIES, deliveries.listDeliveries(dispatcher));
    app.get(`${DELIVERIES}/:id`, deliveries.getDelivery(dispatcher));
    app.post(`${DELIVERIES}/:id/replay`, deliveries.replayDelivery(dispatcher));
    serveApiReference(app, openApi);
  });
}
