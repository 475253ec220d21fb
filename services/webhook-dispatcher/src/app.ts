import { webhookEvent } from '@svc-trust/events';
import {
  addRoutes,
  type Api,
  authenticateManagement,
  createHttpApp,
  serveApiReference,
} from '@svc-trust/http';
import type { Express } from 'express';
import { getDelivery, listDeliveries, replayDelivery, replayFailed } from './deliveries/routes';
import type { Dispatcher } from './dispatcher';
import * as endpoints from './endpoints/routes';

const ROUTES = [
  endpoints.createEndpoint,
  endpoints.listEndpoints,
  endpoints.getEndpoint,
  endpoints.changeEndpoint,
  endpoints.deleteEndpoint,
  endpoints.rotateSecret,
  replayFailed,
  listDeliveries,
  getDelivery,
  replayDelivery,
];

export const api: Api = {
  title: 'Webhooks',
  description: 'Endpoints get each event at least once, in no order, signed as Standard Webhooks says.',
  routes: ROUTES,
  webhooks: {
    event: {
      summary: 'What an endpoint gets. It holds no personal data',
      body: webhookEvent,
      answers: { '2XX': 'Delivered', 410: 'Disables the endpoint', default: 'Tried again later' },
    },
  },
};

export function createApp(dispatcher: Dispatcher): Express {
  return createHttpApp(dispatcher, (router) => {
    router.use('/management', authenticateManagement(dispatcher));
    addRoutes(router, dispatcher, ROUTES);
    serveApiReference(router, api);
  });
}
