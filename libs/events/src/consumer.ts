import { FormatError, messageOf } from '@svc-trust/encoding';
import { pause, type ServiceContext, storeGauge } from '@svc-trust/service';
import { batched } from '@svc-trust/stores';
import { continueTrace, tracer } from '@svc-trust/tracing';
import type { ConfirmChannel, ConsumeMessage } from 'amqplib';
import { Counter } from 'prom-client';
import { Broker, type BrokerContext } from './broker';
import { type Event, eventAttributes, parseEvent } from './event';

const PREFETCH = 128;
const RETRY_MS = 1000;

/**
 * Hands each event to `store`, and acknowledges it only once that has succeeded. An event may come more than
 * once. A message that is no event goes to the dead-letter queue, with the reason in a header.
 */
export async function consumeEvents(
  context: BrokerContext & Pick<ServiceContext, 'metrics' | 'stopping'>,
  amqpUrl: string,
  store: (event: Event) => Promise<void>,
): Promise<void> {
  const { log, stopping } = context;
  const broker = new Broker(context);
  const { queue, deadLetterQueue, receipts } = broker.topology;
  const deadLetters = new Counter({
    name: 'svc_events_dead_lettered_total',
    help: 'Messages that could not be read and went to the dead-letter queue',
    registers: [context.metrics],
  });
  let current: ConfirmChannel | undefined;

  const sendReceipt = batched((stored: { to: string; eventId: string }[]) => {
    for (const publisher of new Set(stored.map(({ to }) => to))) {
      const ids = stored.filter(({ to }) => to === publisher).map(({ eventId }) => eventId);
      current?.publish(receipts, publisher, Buffer.from(ids.join()));
    }
    return Promise.resolve([]);
  });

  const take = async ({ content, properties }: ConsumeMessage): Promise<void> => {
    let event: Event;
    try {
      event = parseEvent(content);
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      await broker.publish('', deadLetterQueue, content, { headers: { 'x-reason': error.message } });
      deadLetters.inc();
      log.error('a message cannot be read and went to the dead-letter queue', { queue: deadLetterQueue });
      return;
    }
    await continueTrace(
      String(properties.headers?.traceparent ?? event.trace.traceparent),
      () => [`process ${event.body.type}`, 'consumer', eventAttributes(event)],
      (traceparent) => store({ ...event, trace: tracer ? { ...event.trace, traceparent } : event.trace }),
    );
    // A receipt that gets lost only brings the event again.
    if (typeof properties.replyTo === 'string')
      sendReceipt({ to: properties.replyTo, eventId: event.id }).catch(() => undefined);
  };

  // The message is held while the database is down: giving it back would only bring it round again.
  const takeUntilDone = async (channel: ConfirmChannel, message: ConsumeMessage): Promise<void> => {
    for (let attempt = 1; channel === current && !stopping.aborted; attempt++) {
      try {
        await take(message);
        channel.ack(message);
        return;
      } catch (error) {
        if (attempt === 1) log.warn('an event cannot be stored yet', { error: messageOf(error) });
        await pause(RETRY_MS, stopping);
      }
    }
  };

  await broker.connect(amqpUrl, async (channel) => {
    current = channel;
    await channel.prefetch(PREFETCH);
    await channel.consume(queue, (message) => {
      if (message) void takeUntilDone(channel, message);
    });
  });

  const depthOf = (name: string) => async (): Promise<number> =>
    (await broker.inspect(name))?.messageCount ?? NaN;
  storeGauge(
    context,
    'svc_events_queued',
    'Events in RabbitMQ that no dispatcher has taken yet',
    depthOf(queue),
  );
  storeGauge(
    context,
    'svc_events_dead_letters',
    'Messages in the dead-letter queue',
    depthOf(deadLetterQueue),
  );
}
