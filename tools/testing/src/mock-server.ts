import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { afterAll, beforeAll } from '@jest/globals';

/** Someone else's web server, on loopback: a foreign registry, or a business system. */
export class MockServer {
  /** By path: a body to serve, or a function of the request and the response. */
  routes = new Map();
  requests = [];
  url = '';

  #server = createServer(async (req, res) => {
    const body = await buffer(req).catch(() => Buffer.alloc(0));
    const request = {
      method: req.method,
      path: req.url,
      headers: req.headers,
      body: body.toString(),
      at: Date.now(),
    };
    this.requests.push(request);
    const route = this.routes.get(req.url) ?? this.routes.get('*');
    if (typeof route === 'function') await route(request, res);
    else res.writeHead(route === undefined ? 404 : 200).end(route);
  });

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.url = `http://localhost:${this.#server.address().port}`;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  requestsTo(prefix) {
    return this.requests.filter(({ path }) => path.startsWith(prefix));
  }
}

export function useMockServer() {
  const server = new MockServer();
  beforeAll(() => server.start());
  afterAll(() => server.stop());
  return server;
}
