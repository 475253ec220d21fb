import { randomUUID } from 'node:crypto';
import { DEFAULT_EVENT_TYPES, type Event } from '@svc-trust/events';
import { batched } from '@svc-trust/stores';
import type { Dispatcher } from '../dispatcher';
import type { Endpoint } from '../endpoints/endpoints';
import { newRound } from './store';

/** Stores a delivery for each endpoint that wants the event. An event that comes again adds none. */
export function fanOut({ endpoints, worker }: Dispatcher): (event: Event) => Promise<void> {
  const endpointsWanting = batched(async (types: string[]) => {
    const enabled = await endpoints.collection.find({ enabled: true }).toArray();
    return types.map((type) =>
      enabled.filter(({ eventTypes }) =>
        (eventTypes ?? DEFAULT_EVENT_TYPES).some((wanted) => wanted === type),
      ),
    );
  });

  return async ({ id: eventId, body, trace }) => {
    const shared = { formatVersion: 1, eventId, body: JSON.stringify(body), trace } as const;
    const store = (endpoint: Endpoint): Promise<void> =>
      worker.add(
        {
          _id: randomUUID(),
          ...shared,
          endpointId: endpoint._id,
          attempts: [],
          createdAt: new Date(),
          ...newRound(),
        },
        endpoint,
      );
    await Promise.all((await endpointsWanting(body.type)).map(store));
  };
}
