import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { messageOf } from '@svc-trust/encoding';
import { SettingsError } from '@svc-trust/settings';

export interface Listener {
  port: number;
  /** Closes each connection after its next answer, so that clients move on while this process still serves. */
  releaseClients(): void;
  /** Stops listening, and resolves once the requests under way are answered. */
  drain(): Promise<void>;
}

export interface Application {
  handler: RequestListener;
  onConnection?: () => void;
}

const DRAIN_LIMIT_MS = 20_000;
const MAX_CONNECTIONS = 8192;
// Whoever closes an idle connection must be the client, or a request can be on its way just then and get lost.
// So clients are told to keep one for less than a drain delay, and we keep it beyond the 60 or 90 s of most proxies.
const KEEP_ALIVE_HINT = 'timeout=5';
const KEEP_ALIVE_MS = 95_000;
// A new connection has a request on its way, unless a browser opened it in case.
const FIRST_REQUEST_MS = 2000;

/**
 * Node closes a connection as soon as its last answer is written. If a body is still on its way, as after an early
 * refusal, that resets the connection and the client loses the answer. `requestTimeout` limits the wait.
 */
function closeOnlyAfterBody(socket: Socket, lastRequest: () => IncomingMessage | undefined): void {
  const close = socket.destroySoon.bind(socket);
  socket.destroySoon = () => {
    const req = lastRequest();
    if (req?.complete === false) req.once('end', close);
    else close();
  };
}

export async function listen(
  { handler, onConnection }: Application,
  address: string,
  port: number,
  setting: string,
): Promise<Listener> {
  // Each connection's last request, until it is answered.
  const unanswered = new Map<Socket, ServerResponse | undefined>();
  let isLeaving = false;
  let lastConnectionAt = -Infinity;
  const closeAfter = (res: ServerResponse | undefined): void => {
    if (res?.headersSent === false) res.setHeader('connection', 'close').removeHeader('keep-alive');
  };
  const server = createServer(
    {
      keepAliveTimeout: KEEP_ALIVE_MS,
      requestTimeout: 30_000,
      headersTimeout: 20_000,
      connectionsCheckingInterval: 2000,
    },
    (req, res) => {
      if (isLeaving) closeAfter(res);
      else if (res.shouldKeepAlive) res.setHeader('keep-alive', KEEP_ALIVE_HINT);
      const { socket } = req;
      unanswered.set(socket, res);
      res.on('close', () => unanswered.get(socket) === res && unanswered.set(socket, undefined));
      handler(req, res);
    },
  );
  server.maxConnections = MAX_CONNECTIONS;
  server.on('connection', (socket: Socket) => {
    socket.once('close', () => unanswered.delete(socket));
    closeOnlyAfterBody(socket, () => unanswered.get(socket)?.req);
    lastConnectionAt = performance.now();
    onConnection?.();
  });
  try {
    await once(server.listen({ port, host: address, backlog: MAX_CONNECTIONS }), 'listening');
  } catch (error) {
    throw new SettingsError([
      {
        detail: `${setting}: cannot listen on ${address}:${port} (${messageOf(error)})`,
        remedy: 'Choose a free port.',
      },
    ]);
  }
  const releaseClients = (): void => {
    isLeaving = true;
    unanswered.forEach(closeAfter);
  };
  return {
    port: (server.address() as AddressInfo).port,
    releaseClients,
    drain: async () => {
      releaseClients();
      const sweep = setInterval(() => {
        const isQuiet =
          ![...unanswered.values()].some(Boolean) && performance.now() - lastConnectionAt > FIRST_REQUEST_MS;
        if (isQuiet) server.closeAllConnections();
        else server.closeIdleConnections();
      }, 100);
      const limit = setTimeout(() => server.closeAllConnections(), DRAIN_LIMIT_MS);
      await new Promise((resolve) => server.close(resolve));
      clearInterval(sweep);
      clearTimeout(limit);
    },
  };
}
