import { randomUUID } from 'node:crypto';
import { secondsSince, type ServiceContext, storeGauge } from '@svc-trust/service';
import {
  batched,
  batchedInserts,
  insertedUnlessPresent,
  openCollection,
  type StoredDocument,
} from '@svc-trust/stores';
import { continueTrace } from '@svc-trust/tracing';
import type { ConfirmChannel } from 'amqplib';
import type { Collection, Db } from 'mongodb';
import { Counter } from 'prom-client';
import { Broker, type BrokerContext } from './broker';
import { type Event, eventAttributes } from './event';

/** An event that RabbitMQ has confirmed, and no dispatcher yet. Its `_id` is the event's. */
interface Unreceipted extends StoredDocument {
  event: Event;
  sentAt: Date;
  sendAgainAt: Date;
  repeats: number;
}

export type SenderContext = BrokerContext & Pick<ServiceContext, 'metrics' | 'stopping' | 'repeat'>;

// A receipt usually comes within milliseconds, and then nothing more is written.
const RECEIPT_WAIT_MS = 1000;
const FIRST_REPEAT_MS = 2000;
const MAX_PAUSE_MS = 600_000;
const POLL_INTERVAL_MS = 1000;
// No more than a dispatcher takes at once, so that a queue with a short limit drops none of them.
const REPEATS_AT_ONCE = 100;

/**
 * Sends events until a dispatcher says that it has stored them. RabbitMQ's own confirmation is not enough: a policy such
 * as max-length, message-ttl or delivery-limit drops a message later, and tells nobody.
 */
export class EventSender {
  private readonly broker: Broker;
  private readonly address = randomUUID();
  private readonly awaited = new Map<string, (isReceipted: boolean) => void>();
  private readonly keep: (unreceipted: Unreceipted) => Promise<void>;
  private readonly forget = batched(async (ids: string[]) => {
    await this.unreceipted.deleteMany({ _id: { $in: ids } });
    return [];
  });
  private readonly repeated: Counter;

  private constructor(
    private readonly context: SenderContext,
    private readonly unreceipted: Collection<Unreceipted>,
  ) {
    this.broker = new Broker(context);
    this.keep = batchedInserts(unreceipted);
    this.repeated = new Counter({
      name: 'svc_events_repeated_total',
      help: 'Events that were sent again, because they left the queue and no dispatcher confirmed them',
      registers: [context.metrics],
    });
  }

  static async open(
    context: SenderContext,
    amqpUrl: string,
    db: Db,
    collectionName: string,
  ): Promise<EventSender> {
    const unreceipted = await openCollection<Unreceipted>(db, collectionName, [
      { key: { sendAgainAt: 1 } },
      { key: { sentAt: 1 } },
    ]);
    const sender = new EventSender(context, unreceipted);
    await sender.broker.connect(amqpUrl, (channel) => sender.takeReceipts(channel));
    context.repeat('sending lost events again', POLL_INTERVAL_MS, () => sender.repeatLost());
    storeGauge(
      context,
      'svc_events_unreceipted_oldest_age_seconds',
      'Age of the oldest event that RabbitMQ has confirmed, and no dispatcher yet',
      async () => secondsSince((await unreceipted.findOne({}, { sort: { sentAt: 1 } }))?.sentAt),
    );
    return sender;
  }

  get isConnected(): boolean {
    return this.broker.isConnected;
  }

  /** Resolves once the caller may forget the event: a dispatcher has it, or it is kept here. */
  async send(event: Event): Promise<void> {
    if (await this.publish(event)) return;
    const sentAt = new Date();
    const sendAgainAt = new Date(sentAt.getTime() + FIRST_REPEAT_MS);
    await insertedUnlessPresent(
      this.keep({ _id: event.id, formatVersion: 1, event, sentAt, sendAgainAt, repeats: 0 }),
    );
  }

  /** Says whether a receipt came in time. */
  private async publish(event: Event): Promise<boolean> {
    const { broker, awaited } = this;
    let timer: NodeJS.Timeout | undefined;
    const receipt = new Promise<boolean>((resolve) => {
      awaited.set(event.id, resolve);
      timer = setTimeout(resolve, RECEIPT_WAIT_MS, false);
    });
    try {
      await continueTrace(
        event.trace.traceparent,
        () => [`publish ${event.body.type}`, 'producer', eventAttributes(event)],
        (traceparent) =>
          broker.publish(broker.topology.exchange, event.body.type, Buffer.from(JSON.stringify(event)), {
            messageId: event.id,
            contentType: 'application/json',
            headers: { traceparent },
            replyTo: this.address,
          }),
      );
      return await receipt;
    } finally {
      clearTimeout(timer);
      awaited.delete(event.id);
    }
  }

  private async takeReceipts(channel: ConfirmChannel): Promise<void> {
    const { receipts } = this.broker.topology;
    // Named anew for each channel: the broker may not have noticed yet that the last connection is gone.
    const queue = `${receipts}.${randomUUID()}`;
    await channel.assertQueue(queue, {
      exclusive: true,
      durable: false,
      arguments: { 'x-queue-type': 'classic' },
    });
    await channel.bindQueue(queue, receipts, this.address);
    const take = (eventId: string): void => {
      const waiter = this.awaited.get(eventId);
      if (waiter) waiter(true);
      // If this fails, the event is sent once more.
      else this.forget(eventId).catch(() => undefined);
    };
    await channel.consume(queue, (message) => message?.content.toString().split(',').forEach(take), {
      noAck: true,
    });
  }

  /** An event is taken for lost only while the queue is empty and is being read. A backlog is never doubled. */
  private async repeatLost(): Promise<void> {
    const { broker, unreceipted, context } = this;
    while (!context.stopping.aborted) {
      const due = await unreceipted
        .find({ sendAgainAt: { $lte: new Date() } }, { sort: { sendAgainAt: 1 }, limit: REPEATS_AT_ONCE })
        .toArray();
      const queue = due.length > 0 ? await broker.inspect(broker.topology.queue) : undefined;
      if (!queue || queue.messageCount > 0 || queue.consumerCount === 0) return;
      const pauseMs = {
        $min: [MAX_PAUSE_MS, { $multiply: [FIRST_REPEAT_MS, { $pow: [2, { $min: ['$repeats', 20] }] }] }],
      };
      await unreceipted.updateMany({ _id: { $in: due.map(({ _id }) => _id) } }, [
        { $set: { sendAgainAt: { $add: [new Date(), pauseMs] }, repeats: { $add: ['$repeats', 1] } } },
      ]);
      this.repeated.inc(due.length);
      context.log.warn("events left RabbitMQ's queue with no receipt from a dispatcher, and are sent again", {
        count: due.length,
      });
      await Promise.all(due.map(async ({ event }) => (await this.publish(event)) && this.forget(event.id)));
    }
  }
}
