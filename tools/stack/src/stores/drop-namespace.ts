import { topologyOf } from '@svc-trust/events';
import { connect } from 'amqplib';
import { withMongodb } from './mongodb';
import type { StoreUrls } from './store';

/** Removes the databases and queues that carry a namespace. What it has in Redis expires by itself. */
export async function dropNamespace(
  { MONGODB_URL, AMQP_URL }: Partial<StoreUrls>,
  namespace: string,
): Promise<void> {
  if (MONGODB_URL) {
    await withMongodb(MONGODB_URL, async (client) => {
      const { databases } = await client.db('admin').admin().listDatabases({ nameOnly: true });
      const ours = databases.filter(({ name }) => name === namespace || name.startsWith(`${namespace}-`));
      await Promise.all(ours.map(({ name }) => client.db(name).dropDatabase()));
    });
  }
  if (AMQP_URL) {
    const connection = await connect(AMQP_URL);
    try {
      const channel = await connection.createChannel();
      const { exchange, queue, deadLetterQueue, receipts } = topologyOf(namespace);
      await Promise.all([
        channel.deleteQueue(queue),
        channel.deleteQueue(deadLetterQueue),
        channel.deleteExchange(exchange),
        channel.deleteExchange(receipts),
      ]);
    } finally {
      await connection.close();
    }
  }
}
