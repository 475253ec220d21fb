import { once } from 'node:events';
import { createServer, type RequestListener, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '@svc-trust/crypto';
import { SettingsError } from '../settings/setting';

export interface Listener {
  port: number;
  /** Stops listening, and resolves once the requests under way are answered. */
  drain(): Promise<void>;
}

const DRAIN_LIMIT_MS = 20_000;

export async function listen(
  handler: RequestListener,
  address: string,
  port: number,
  setting: string,
): Promise<Listener> {
  const unanswered = new Set<ServerResponse>();
  const closeAfter = (res: ServerResponse): void => {
    if (!res.headersSent) res.setHeader('connection', 'close');
  };
  // Connections are kept longer than the usual 60 s of a load balancer, so that it is the one to close them.
  const server = createServer(
    { keepAliveTimeout: 65_000, requestTimeout: 30_000, headersTimeout: 20_000 },
    (req, res) => {
      if (!server.listening) closeAfter(res);
      unanswered.add(res);
      res.once('close', () => unanswered.delete(res));
      handler(req, res);
    },
  );
  try {
    await once(server.listen(port, address), 'listening');
  } catch (error) {
    throw new SettingsError([
      `${setting}: cannot listen on ${address}:${port} (${messageOf(error)}). Choose a free port.`,
    ]);
  }
  return {
    port: (server.address() as AddressInfo).port,
    drain: async () => {
      unanswered.forEach(closeAfter);
      const sweep = setInterval(
        () => (unanswered.size === 0 ? server.closeAllConnections() : server.closeIdleConnections()),
        100,
      );
      const limit = setTimeout(() => server.closeAllConnections(), DRAIN_LIMIT_MS);
      await new Promise((resolve) => server.close(resolve));
      clearInterval(sweep);
      clearTimeout(limit);
    },
  };
}
