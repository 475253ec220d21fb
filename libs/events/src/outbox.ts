import { randomUUID } from 'node:crypto';
import type { Trace } from '@svc-trust/http';
import { secondsSince, type ServiceContext, storeGauge } from '@svc-trust/service';
import { defaulted, optional, parse, type Rule, secret, type ValuesOf } from '@svc-trust/settings';
import { batched, batchedUpdates, type StoredDocument, type Update } from '@svc-trust/stores';
import type { Collection, Document, Filter, IndexDescription, UpdateFilter } from 'mongodb';
import type { Change, Event } from './event';
import { EventSender, type SenderContext } from './event-sender';

export const outboxSettings = {
  AMQP_URL: secret(
    optional(parse.url('amqp', 'amqps'), 'The RabbitMQ URL, such as amqp://user:password@host:5672.'),
  ),
  EVENTS_ENABLED: defaulted(
    parse.flag,
    'true',
    'With false, no events are recorded and no RabbitMQ is needed.',
  ),
};

type OutboxValues = ValuesOf<typeof outboxSettings>;

export const outboxRule: Rule<OutboxValues> = ({ EVENTS_ENABLED }, isGiven) =>
  EVENTS_ENABLED && !isGiven('AMQP_URL')
    ? [
        {
          detail: 'AMQP_URL: not set',
          remedy: `${outboxSettings.AMQP_URL.help} To run without webhooks, set EVENTS_ENABLED=false.`,
        },
      ]
    : [];

/** Events wait inside the document that they are about, so one atomic write stores a change and its event. */
export interface WithOutbox extends StoredDocument {
  outbox: Event[];
  /** When the sweep takes the events over. It is null exactly when there are none. */
  announceAt: Date | null;
}

export const emptyOutbox = (): Pick<WithOutbox, 'outbox' | 'announceAt'> => ({
  outbox: [],
  announceAt: null,
});

/** Whatever deletes such a document must have this in its filter. */
export const NOTHING_TO_ANNOUNCE = { announceAt: null };

const WAITING = { announceAt: { $gt: new Date(0) } };

export const OUTBOX_INDEX: IndexDescription = { key: { announceAt: 1 }, partialFilterExpression: WAITING };

// The writer publishes at once. The sweep is for what a crash or an outage left behind.
const WRITERS_TURN_MS = 2000;
const SWEEP_PAUSE_MS = 1000;
const SWEEP_BATCH = 200;
const MAX_UNDER_WAY = 2000;
// Published events leave their records in few large writes, each with one journal flush.
const FORGET_AFTER_MS = 100;

interface Published {
  documentId: string;
  eventId: string;
}

export class Outbox<Stored extends WithOutbox> {
  private readonly underWay = new Map<string, Promise<void>>();
  private readonly write: (update: Update<WithOutbox>) => Promise<boolean>;
  private readonly forget = batched((published: Published[]) => this.forgetAll(published), {
    lingerMs: FORGET_AFTER_MS,
  });

  private constructor(
    private readonly collection: Collection<WithOutbox>,
    private readonly sender: EventSender | undefined,
  ) {
    this.write = batchedUpdates(collection);
  }

  static async open<Stored extends WithOutbox>(
    context: SenderContext & Pick<ServiceContext<OutboxValues>, 'settings'>,
    stored: Collection<Stored>,
  ): Promise<Outbox<Stored>> {
    const collection = stored as unknown as Collection<WithOutbox>;
    const { EVENTS_ENABLED, AMQP_URL } = context.settings;
    if (!EVENTS_ENABLED || !AMQP_URL) return new Outbox(collection, undefined);

    const sender = await EventSender.open(
      context,
      AMQP_URL,
      stored.db,
      `${stored.collectionName}_unreceipted_events`,
    );
    const outbox = new Outbox<Stored>(collection, sender);
    context.onStop(() => Promise.allSettled(outbox.underWay.values()));
    context.repeat('publishing waiting events', SWEEP_PAUSE_MS, () => outbox.sweep(sender, context.stopping));
    storeGauge(context, 'svc_outbox_waiting', 'Records with events that RabbitMQ has not confirmed', () =>
      collection.countDocuments(WAITING),
    );
    storeGauge(
      context,
      'svc_outbox_oldest_age_seconds',
      'Age of the oldest event that RabbitMQ has not confirmed',
      async () => {
        const oldest = await collection.findOne(WAITING, {
          sort: { announceAt: 1 },
          projection: { outbox: 1 },
        });
        return secondsSince(oldest?.outbox[0]?.body.timestamp);
      },
    );
    return outbox;
  }

  /** Applies an update and records its event, if the document still meets the condition. Says whether it did. */
  async update(
    id: string,
    condition: Filter<Stored>,
    update: UpdateFilter<Stored>,
    change: Change,
    trace: Trace,
  ): Promise<boolean> {
    const { type, ...facts } = change;
    const now = new Date();
    const event: Event = {
      formatVersion: 1,
      id: randomUUID(),
      body: { type, timestamp: now.toISOString(), ...facts },
      trace,
    };
    const announceAt = new Date(now.getTime() + WRITERS_TURN_MS);
    const write: Document = this.sender
      ? { ...update, $push: { ...update.$push, outbox: event }, $set: { ...update.$set, announceAt } }
      : update;
    const isWritten = await this.write({ filter: { ...(condition as Document), _id: id }, update: write });
    // If this fails, the event stays where the sweep finds it.
    if (isWritten && this.sender) this.announce(this.sender, id, event).catch(() => undefined);
    return isWritten;
  }

  /** For a writer of many events. Those under way are held in memory, so it must not run far ahead of them. */
  async keepUp(): Promise<void> {
    await Promise.allSettled([...this.underWay.values()].slice(0, -MAX_UNDER_WAY));
  }

  private announce(sender: EventSender, documentId: string, event: Event): Promise<void> {
    let announcing = this.underWay.get(event.id);
    if (!announcing) {
      announcing = this.publishAndForget(sender, documentId, event).finally(() =>
        this.underWay.delete(event.id),
      );
      this.underWay.set(event.id, announcing);
    }
    return announcing;
  }

  private async publishAndForget(sender: EventSender, documentId: string, event: Event): Promise<void> {
    await sender.send(event);
    await this.forget({ documentId, eventId: event.id });
  }

  private async forgetAll(published: Published[]): Promise<undefined[]> {
    const isPublished = { $in: ['$$this.id', published.map(({ eventId }) => eventId)] };
    await this.collection.updateMany({ _id: { $in: published.map(({ documentId }) => documentId) } }, [
      { $set: { outbox: { $filter: { input: '$outbox', cond: { $not: isPublished } } } } },
      { $set: { announceAt: { $cond: [{ $eq: ['$outbox', []] }, null, '$announceAt'] } } },
    ]);
    return published.map(() => undefined);
  }

  private async sweep(sender: EventSender, stopping: AbortSignal): Promise<void> {
    while (sender.isConnected && !stopping.aborted) {
      const due = { announceAt: { ...WAITING.announceAt, $lte: new Date() } };
      const documents = await this.collection
        .find(due, { projection: { outbox: 1 }, limit: SWEEP_BATCH })
        .toArray();
      await Promise.all(
        documents.flatMap(({ _id, outbox }) => outbox.map((event) => this.announce(sender, _id, event))),
      );
      if (documents.length < SWEEP_BATCH) return;
    }
  }
}
