import { consumeEvents, examineBroker } from '@svc-trust/events';
import type { Service } from '@svc-trust/service';
import { createApp } from './app';
import { schema } from './config';
import { Courier } from './deliveries/courier';
import { fanOut } from './deliveries/fan-out';
import { addBacklogMetrics, openDeliveries } from './deliveries/store';
import { Endpoints } from './endpoints/endpoints';

const SWEEP_PAUSE_MS = 250;

export const service: Service<typeof schema.settings> = {
  name: 'webhook-dispatcher',
  dataOwner: 'webhooks',
  schema,
  examine: ({ settings }) => examineBroker(settings),
  create: async (context) => {
    const db = await context.openDatabase();
    const endpoints = await Endpoints.open(db, context);
    const deliveries = await openDeliveries(db);
    const courier = new Courier(context, endpoints, deliveries);
    const dispatcher = { ...context, endpoints, deliveries, courier };
    context.onStop(() => courier.finished());
    context.repeat('looking for due deliveries', SWEEP_PAUSE_MS, () => courier.sweep());
    await consumeEvents(context, context.settings.AMQP_URL, fanOut(dispatcher));
    addBacklogMetrics(context, deliveries);
    return createApp(dispatcher);
  },
};
