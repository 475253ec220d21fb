import type { Event } from '@svc-trust/events';
import { secondsSince, type ServiceContext, storeGauge } from '@svc-trust/service';
import { openCollection, type StoredDocument } from '@svc-trust/stores';
import type { Collection, Db, IndexDescription } from 'mongodb';

export const DELIVERY_STATES = ['pending', 'delivered', 'failed'] as const;

export interface Attempt {
  at: Date;
  /** The HTTP status, or null and the reason why there was none. */
  status: number | null;
  error: string | null;
}

/** One event on its way to one endpoint. */
export interface Delivery extends StoredDocument {
  endpointId: string;
  eventId: string;
  /** The exact text that is signed and sent. */
  body: string;
  trace: Event['trace'];
  state: (typeof DELIVERY_STATES)[number];
  /** The next attempt. Claiming one moves it past the attempt's end, so a crash only delays a delivery. */
  dueAt: Date;
  /** The start of this round of attempts: the event's arrival, or its replay. */
  startedAt: Date;
  attemptCount: number;
  /** The latest attempts. */
  attempts: Attempt[];
  createdAt: Date;
  /** Set only once the delivery has ended. */
  purgeAt: Date | null;
}

export function newRound(): Pick<Delivery, 'state' | 'dueAt' | 'startedAt' | 'attemptCount' | 'purgeAt'> {
  const now = new Date();
  return { state: 'pending', dueAt: now, startedAt: now, attemptCount: 0, purgeAt: null };
}

const PENDING = { state: 'pending' } as const;

// Every index costs a write for each event, and two more if its key changes. So none has more entries than it needs.
const INDEXES: IndexDescription[] = [
  { key: { state: 1, endpointId: 1, dueAt: 1, startedAt: 1 }, name: 'due', partialFilterExpression: PENDING },
  { key: { endpointId: 1, createdAt: -1, _id: 1 } },
  { key: { state: 1, createdAt: -1, _id: 1, endpointId: 1 } },
  { key: { eventId: 1, endpointId: 1 }, unique: true },
  {
    key: { purgeAt: 1 },
    name: 'ended',
    expireAfterSeconds: 0,
    partialFilterExpression: { purgeAt: { $gt: new Date(0) } },
  },
];
const REPLACED_INDEXES = [
  'state_1_endpointId_1_dueAt_1',
  'startedAt_1',
  'state_1_createdAt_-1__id_1',
  'createdAt_-1__id_1',
  'purgeAt_1',
];

export function openDeliveries(db: Db): Promise<Collection<Delivery>> {
  return openCollection(db, 'webhook_deliveries', INDEXES, REPLACED_INDEXES);
}

export function addBacklogMetrics(
  context: Pick<ServiceContext, 'metrics'>,
  deliveries: Collection<Delivery>,
): void {
  storeGauge(context, 'svc_webhook_deliveries_pending', 'Deliveries that have not ended', () =>
    deliveries.countDocuments(PENDING),
  );
  storeGauge(
    context,
    'svc_webhook_oldest_pending_age_seconds',
    'Age of the oldest delivery that has not ended',
    async () => {
      // As the count above, this reads the index alone.
      const oldest = await deliveries.findOne(PENDING, {
        hint: 'due',
        projection: { _id: 0, startedAt: 1 },
        sort: { startedAt: 1 },
      });
      return secondsSince(oldest?.startedAt);
    },
  );
}
