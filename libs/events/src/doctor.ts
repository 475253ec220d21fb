import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { startTrace } from '@svc-trust/http';
import { type DoctorContext, type Finding, runCheck } from '@svc-trust/service';
import { type Channel, connect } from 'amqplib';
import { topologyOf } from './broker';
import type { Event } from './event';

const RECEIPT_WAIT_MS = 10_000;

async function withChannel<Result>(url: string, use: (channel: Channel) => Promise<Result>): Promise<Result> {
  const connection = (await connect(url, { timeout: 5000 })).on('error', () => undefined);
  try {
    return await use((await connection.createChannel()).on('error', () => undefined));
  } finally {
    await connection.close().catch(() => undefined);
  }
}

/** It takes the way of every event. No endpoint can ask for its type, so nothing is delivered or stored. */
async function sendProbe(channel: Channel, namespace: string): Promise<string> {
  const { exchange, queue: events, receipts } = topologyOf(namespace);
  const body = { type: 'doctor.probe', timestamp: new Date().toISOString() };
  const event: Event = { formatVersion: 1, id: randomUUID(), body, trace: startTrace() };
  const queue = `${receipts}.${event.id}`;
  await channel.assertQueue(queue, {
    exclusive: true,
    durable: false,
    arguments: { 'x-queue-type': 'classic' },
  });
  await channel.bindQueue(queue, receipts, event.id);
  channel.publish(exchange, body.type, Buffer.from(JSON.stringify(event)), {
    replyTo: event.id,
    expiration: RECEIPT_WAIT_MS,
  });
  for (const deadline = Date.now() + RECEIPT_WAIT_MS; Date.now() < deadline;) {
    if (await channel.get(queue, { noAck: true }))
      return 'a dispatcher has confirmed an event from this service';
    await sleep(50);
  }
  const { consumerCount, messageCount } = await channel.checkQueue(events);
  const state = consumerCount === 0 ? 'no dispatcher reads' : `${messageCount} events wait in`;
  throw new Error(`an event got no receipt within ${RECEIPT_WAIT_MS / 1000} s; ${state} the queue ${events}`);
}

export async function checkBroker({
  settings,
  sendsEvent,
}: Pick<DoctorContext<{ AMQP_URL?: string; EVENTS_ENABLED?: boolean }>, 'settings' | 'sendsEvent'>): Promise<
  Finding[]
> {
  const { AMQP_URL, EVENTS_ENABLED = true, STORE_NAMESPACE } = settings;
  if (!AMQP_URL || !EVENTS_ENABLED) return [];
  const broker = await runCheck(
    'RabbitMQ',
    'Check that RabbitMQ runs, and the host, user and virtual host in AMQP_URL.',
    () => withChannel(AMQP_URL, () => Promise.resolve('it takes the connection')),
  );
  if (!broker.ok || !sendsEvent) return [broker];
  const remedy =
    'Check that webhook-dispatcher runs and reaches its database, with the same AMQP_URL and STORE_NAMESPACE.';
  return [
    broker,
    await runCheck('events', remedy, () =>
      withChannel(AMQP_URL, (channel) => sendProbe(channel, STORE_NAMESPACE)),
    ),
  ];
}
