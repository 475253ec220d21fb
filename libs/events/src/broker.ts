import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@svc-trust/encoding';
import type { ServiceContext } from '@svc-trust/service';
import {
  type ChannelModel,
  type ConfirmChannel,
  connect,
  type Message,
  type Options,
  type Replies,
} from 'amqplib';

export type BrokerContext = Pick<ServiceContext, 'name' | 'settings' | 'log' | 'watch' | 'onStop'>;

export interface Topology {
  exchange: string;
  queue: string;
  deadLetterQueue: string;
  /** The exchange on which a dispatcher tells a publisher which events it has stored. */
  receipts: string;
}

export function topologyOf(namespace: string): Topology {
  return {
    exchange: `${namespace}.events`,
    queue: `${namespace}.webhooks`,
    deadLetterQueue: `${namespace}.webhooks.dead`,
    receipts: `${namespace}.receipts`,
  };
}

/** Publishers declare the queue too: an event that is sent before the dispatcher first runs must find it. */
async function declare(
  channel: ConfirmChannel,
  { exchange, queue, deadLetterQueue, receipts }: Topology,
): Promise<void> {
  // RabbitMQ 4 would drop a message after 20 redeliveries. Its "no limit", -1, makes RabbitMQ 3 drop one at the first.
  const options = {
    durable: true,
    arguments: { 'x-queue-type': 'quorum', 'x-delivery-limit': 1_000_000_000 },
  };
  await channel.assertExchange(exchange, 'topic', { durable: true });
  await channel.assertExchange(receipts, 'direct', { durable: true });
  await channel.assertQueue(deadLetterQueue, options);
  await channel.assertQueue(queue, options);
  await channel.bindQueue(queue, exchange, '#');
}

// More than this waits in MongoDB, not in memory.
const MAX_UNCONFIRMED = 2000;
const INSPECT_MS = 2000;

/** A RabbitMQ connection that comes back by itself. No service waits for it to start. */
export class Broker {
  readonly topology: Topology;
  private channel: ConfirmChannel | undefined;
  private unconfirmed = 0;

  constructor(private readonly context: BrokerContext) {
    this.topology = topologyOf(context.settings.STORE_NAMESPACE);
  }

  get isConnected(): boolean {
    return this.channel !== undefined;
  }

  /** `onChannel` runs for the first channel and for each that replaces it. */
  async connect(amqpUrl: string, onChannel?: (channel: ConfirmChannel) => Promise<void>): Promise<void> {
    const { context } = this;
    const url = new URL(amqpUrl);
    // Heartbeats are what notices a frozen broker.
    if (!url.searchParams.has('heartbeat')) url.searchParams.set('heartbeat', '5');
    const setup = async (model: ChannelModel): Promise<void> => {
      const channel = await this.openChannel(model);
      await onChannel?.(channel);
    };
    const connection = await connect(url.href, {
      timeout: 5000,
      noDelay: true,
      clientProperties: { connection_name: context.name },
      recovery: { waitForConnect: false, maxDelay: 2000, setup },
    });

    let reported = false;
    const report = (error: Error): void => {
      if (!reported)
        context.log.warn('RabbitMQ at AMQP_URL is not available; reconnecting', { error: messageOf(error) });
      reported = true;
    };
    connection.on('error', report).on('disconnect', report).on('connect-failed', report);
    connection.on('blocked', (reason) => context.log.warn('RabbitMQ takes no messages for now', { reason }));
    connection.on('connect', () => {
      if (reported) context.log.info('RabbitMQ is back');
      reported = false;
    });
    context.watch('rabbitmq', { essential: false, isUp: () => this.isConnected });
    context.onStop(() => connection.close());
  }

  /** Resolves once a queue holds the message. */
  publish(exchange: string, routingKey: string, content: Buffer, options: Options.Publish): Promise<void> {
    return new Promise((resolve, reject) => {
      const { channel } = this;
      if (!channel) throw new Error('RabbitMQ is not connected');
      if (this.unconfirmed >= MAX_UNCONFIRMED) throw new Error('RabbitMQ is not confirming messages');
      channel.publish(
        exchange,
        routingKey,
        content,
        { ...options, persistent: true, mandatory: true },
        (error: unknown) => {
          this.unconfirmed--;
          // A message that reached no queue is returned and then confirmed. The return has dropped the channel.
          if (error || this.channel !== channel)
            reject(new Error('RabbitMQ did not take the message', { cause: error }));
          else resolve();
        },
      );
      this.unconfirmed++;
    });
  }

  /** Undefined while there is no connection. */
  async inspect(queue: string): Promise<Replies.AssertQueue | undefined> {
    return Promise.race([this.channel?.checkQueue(queue), sleep(INSPECT_MS, undefined, { ref: false })]);
  }

  private async openChannel(model: ChannelModel): Promise<ConfirmChannel> {
    const channel = await model.createConfirmChannel();
    // Recovery watches the connection alone, so a lost channel has to take the connection with it.
    const startOver = (): void => {
      if (this.channel === channel) this.channel = undefined;
      setImmediate(() => void model.close().catch(() => undefined));
    };
    channel.on('error', (error: Error) =>
      this.context.log.warn('RabbitMQ closed the channel', { error: error.message }),
    );
    channel.on('close', startOver).on('cancel', startOver);
    channel.on('return', ({ fields }: Message) => {
      this.context.log.warn('a message reached no queue; declaring the queues again', {
        routingKey: fields.routingKey,
      });
      startOver();
    });
    await declare(channel, this.topology);
    return (this.channel = channel);
  }
}
