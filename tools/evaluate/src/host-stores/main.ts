// Runs the three stores on this machine until SIGTERM. They listen on loopback, so it passes on what pods send.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { messageOf } from '@svc-trust/encoding';
import { claimDirectory, Ports, startStores, Supervisor, writeJsonFile } from '@svc-trust/stack';

const [directory = '', address = ''] = process.argv.slice(2);
const portsFile = join(directory, 'ports.json');
const ports = new Ports(
  existsSync(portsFile) ? (JSON.parse(readFileSync(portsFile, 'utf8')) as Record<string, number>) : {},
);
const ending = new AbortController();
const supervisor = new Supervisor({ directory, signal: ending.signal });

async function expose(name: string, local: string): Promise<string> {
  const url = new URL(local);
  const target = { host: url.hostname, port: Number(url.port), noDelay: true };
  const port = await ports.take(`exposed ${name}`);
  const server = createServer({ noDelay: true }, (client) =>
    pipeline(client, connect(target), client, () => undefined),
  );
  await once(server.listen(port, address), 'listening');
  url.host = `${address}:${port}`;
  if (url.protocol === 'mongodb:') url.searchParams.set('directConnection', 'true');
  return url.href;
}

process.on('SIGTERM', () => ending.abort());
// An evaluation never writes to servers of the user's own.
for (const name of ['MONGODB_URL', 'REDIS_URL', 'AMQP_URL']) process.env[name] = '';
try {
  if ('owner' in (await claimDirectory(directory))) throw new Error('another evaluation is starting them');
  const urls: Record<string, string> = await startStores({
    directory,
    ports,
    supervisor,
    signal: ending.signal,
  });
  for (const [name, url] of Object.entries(urls)) urls[name] = await expose(name, url);
  writeJsonFile(portsFile, ports.assigned);
  process.send?.(urls);
  if (!ending.signal.aborted) await once(ending.signal, 'abort');
} catch (error) {
  process.send?.(messageOf(error));
} finally {
  await supervisor.stop();
  process.exit();
}
