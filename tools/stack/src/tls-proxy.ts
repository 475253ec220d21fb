import { once } from 'node:events';
import { request } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { SecureContextOptions } from 'node:tls';
import { LOOPBACK } from './ports';

/** Ends TLS on loopback, and passes every request on to a local port as it is. */
export async function proxyTls(
  port: number,
  tls: SecureContextOptions,
): Promise<{ url: string; stop: () => void }> {
  const server = createServer(tls, (req, res) => {
    const headers = { ...req.headers, 'x-forwarded-for': req.socket.remoteAddress };
    const forwarded = request(
      { host: LOOPBACK, port, path: req.url, method: req.method, headers, agent: false },
      (answer) => answer.pipe(res.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    req.pipe(forwarded.on('error', () => (res.headersSent ? res.destroy() : res.writeHead(502).end())));
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  return {
    url: `https://localhost:${(server.address() as AddressInfo).port}`,
    stop: () => server.close().closeAllConnections(),
  };
}
