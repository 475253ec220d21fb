import { type Finding, runCheck } from '@svc-trust/service';
import { connect } from 'amqplib';

export async function checkBroker(settings: {
  AMQP_URL?: string;
  EVENTS_ENABLED?: boolean;
}): Promise<Finding[]> {
  const { AMQP_URL, EVENTS_ENABLED = true } = settings;
  if (!AMQP_URL || !EVENTS_ENABLED) return [];
  const remedy = 'Check that RabbitMQ runs, and the host, user and virtual host in AMQP_URL.';
  const finding = await runCheck('RabbitMQ', remedy, async () => {
    const connection = await connect(AMQP_URL, { timeout: 5000 });
    await connection.on('error', () => undefined).close();
    return 'it takes the connection';
  });
  return [finding];
}
