import { randomUUID } from 'node:crypto';
import { DEFAULT_EVENT_TYPES, type Event } from '@svc-trust/events';
import { batched, batchedInserts, insertedUnlessPresent } from '@svc-trust/stores';
import type { Dispatcher } from '../dispatcher';
import { newRound } from './store';

/** Stores a delivery for each endpoint that wants the event. An event that comes again adds none. */
export function fanOut({ endpoints, deliveries, worker }: Dispatcher): (event: Event) => Promise<void> {
  const insert = batchedInserts(deliveries);
  const endpointsWanting = batched(async (types: string[]) => {
    const enabled = await endpoints.collection
      .find({ enabled: true }, { projection: { eventTypes: 1 } })
      .toArray();
    return types.map((type) =>
      enabled.filter(({ eventTypes }) =>
        (eventTypes ?? DEFAULT_EVENT_TYPES).some((wanted) => wanted === type),
      ),
    );
  });

  return async ({ id: eventId, body, trace }) => {
    const shared = { formatVersion: 1, eventId, body: JSON.stringify(body), trace } as const;
    const store = async ({ _id: endpointId }: { _id: string }): Promise<void> => {
      await insertedUnlessPresent(
        insert({
          _id: randomUUID(),
          ...shared,
          endpointId,
          attempts: [],
          createdAt: new Date(),
          ...newRound(),
        }),
      );
      worker.wake(endpointId);
    };
    await Promise.all((await endpointsWanting(body.type)).map(store));
  };
}
