import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** Stands between a service and a real store or registry, so that one test can take it away from that service alone. */
export class TcpProxy {
  #mode = 'open';
  #sockets = new Set();
  #server;
  url = '';
  /** Added to what passes, each way. */
  latencyMs = 0;

  static async to(target, address = '127.0.0.1') {
    const proxy = new TcpProxy();
    const url = new URL(target);
    const { hostname, port, protocol } = url;
    const defaultPort = { 'mongodb:': 27017, 'redis:': 6379, 'amqp:': 5672 }[protocol];
    proxy.#server = createServer((client) => {
      if (proxy.#mode === 'cut') client.destroy();
      else proxy.#join(client, connect(Number(port || defaultPort), hostname));
    });
    await once(proxy.#server.listen(0, address).unref(), 'listening');
    url.host = `${address}:${proxy.#server.address().port}`;
    if (protocol === 'mongodb:') url.searchParams.set('directConnection', 'true');
    proxy.url = url.href.replace(/\/$/, '');
    return proxy;
  }

  #join(client, server) {
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      this.#sockets.add(from.setNoDelay().unref());
      from.on('data', (chunk) => this.#later(() => to.write(chunk))).on('error', () => undefined);
      from.on('close', () => this.#sockets.delete(from) && this.#later(() => to.end()));
      if (this.#mode === 'frozen') from.pause();
    }
  }

  #later(step) {
    if (this.latencyMs === 0) step();
    else setTimeout(step, this.latencyMs);
  }

  /** As if the server had crashed. */
  cut() {
    this.#mode = 'cut';
    for (const socket of this.#sockets) socket.destroy();
  }

  /** As if the server had been stopped with SIGSTOP: connections stay, and nothing moves. */
  freeze() {
    this.#mode = 'frozen';
    for (const socket of this.#sockets) socket.pause();
  }

  restore() {
    this.#mode = 'open';
    for (const socket of this.#sockets) socket.resume();
  }
}
