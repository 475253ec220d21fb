import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect } from 'node:net';
import { afterAll, beforeAll } from '@jest/globals';

/** A company's forward proxy. It passes requests on to this machine's loopback alone, whatever host they name. */
export function useForwardProxy() {
  const tunnels = new Set();
  const proxy = {
    url: '',
    /** "GET <url>" or "CONNECT <host>:<port>". */
    seen: [],
    authorizations: [],
    /** A status with which to refuse tunnels, or "hang". */
    refusal: undefined,
  };
  const note = ({ method, url, headers }) => {
    proxy.seen.push(`${method} ${url}`);
    proxy.authorizations.push(headers['proxy-authorization']);
  };
  const server = createServer((req, res) => {
    note(req);
    const { port, pathname, search } = new URL(req.url);
    const options = {
      host: '127.0.0.1',
      port,
      path: pathname + search,
      method: req.method,
      headers: req.headers,
    };
    const forwarded = request({ ...options, agent: false }, (answer) =>
      answer.pipe(res.writeHead(answer.statusCode, answer.headers)),
    );
    req.pipe(forwarded.on('error', () => res.writeHead(502).end()));
  });
  server.on('connect', (req, socket) => {
    note(req);
    tunnels.add(socket.on('error', () => undefined));
    if (proxy.refusal === 'hang') return;
    if (proxy.refusal) return socket.end(`HTTP/1.1 ${proxy.refusal} No\r\n\r\n`);
    const target = connect(Number(req.url.split(':').at(-1)), '127.0.0.1', () => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(target).pipe(socket);
    });
    tunnels.add(target.on('error', () => socket.destroy()));
  });
  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    proxy.url = `http://127.0.0.1:${server.address().port}`;
  });
  afterAll(() => {
    for (const socket of tunnels) socket.destroy();
    server.close().closeAllConnections();
  });
  return proxy;
}
