import { checkBroker, consumeEvents } from '@svc-trust/events';
import type { Service } from '@svc-trust/service';
import { api, createApp } from './app';
import { schema } from './config';
import { fanOut } from './deliveries/fan-out';
import { addBacklogMetrics, openDeliveries } from './deliveries/store';
import { DeliveryWorker } from './deliveries/worker';
import { ENCRYPTED_ADDRESS, Endpoints } from './endpoints/endpoints';

const SWEEP_PAUSE_MS = 250;

export const service: Service<typeof schema.settings> = {
  name: 'webhook-dispatcher',
  dataOwner: 'webhooks',
  encrypted: [ENCRYPTED_ADDRESS],
  schema,
  api,
  doctor: checkBroker,
  create: async (context) => {
    const db = await context.openDatabase();
    const endpoints = await Endpoints.open(db, context);
    const deliveries = await openDeliveries(db);
    const worker = new DeliveryWorker(context, endpoints, deliveries);
    const dispatcher = { ...context, endpoints, deliveries, worker };
    context.onStop(() => worker.finished());
    context.repeat('looking for due deliveries', SWEEP_PAUSE_MS, () => worker.sweep());
    await consumeEvents(context, context.settings.AMQP_URL, fanOut(dispatcher));
    addBacklogMetrics(context, deliveries);
    return createApp(dispatcher);
  },
};
