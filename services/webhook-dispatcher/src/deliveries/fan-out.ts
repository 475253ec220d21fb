import { randomUUID } from 'node:crypto';
import type { Event } from '@svc-trust/events';
import { insertedUnlessPresent } from '@svc-trust/runtime';
import type { Dispatcher } from '../dispatcher';
import { newRound } from './store';

/** Stores a delivery for each endpoint that wants the event. An event that comes again adds none. */
export async function fanOut({ endpoints, deliveries, courier }: Dispatcher, event: Event): Promise<void> {
  const wanting = await endpoints.collection.distinct('_id', {
    enabled: true,
    $or: [{ eventTypes: null }, { eventTypes: event.body.type }],
  });
  const shared = {
    formatVersion: 1,
    eventId: event.id,
    body: JSON.stringify(event.body),
    trace: event.trace,
  } as const;
  const store = async (endpointId: string): Promise<void> => {
    await insertedUnlessPresent(
      deliveries.insertOne({
        _id: randomUUID(),
        ...shared,
        endpointId,
        attempts: [],
        createdAt: new Date(),
        ...newRound(),
      }),
    );
    courier.wake(endpointId);
  };
  await Promise.all(wanting.map(store));
}
