import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { listAll, verifyWebhook } from '@svc-trust/client';
import { LRUCache } from 'lru-cache';
import type { Ecosystem } from './ecosystem';

const WAIT_MS = 20_000;

export interface Delivery {
  headers: IncomingHttpHeaders;
  body: string;
}

/** A business system's webhook endpoint, which takes only what is rightly signed. */
export class Receiver {
  private readonly received = new LRUCache<string, Delivery>({ max: 20_000 });
  private readonly arrivals = new EventEmitter().setMaxListeners(0);

  private constructor(
    private readonly server: Server,
    private readonly webhooks: Ecosystem['apis']['webhooks'],
    private readonly path: string,
  ) {}

  static async register({ apis, receiver: place }: Ecosystem, name: string): Promise<Receiver> {
    const server = createServer();
    await once(server.listen(place.port, place.address), 'listening');
    const receiver = new Receiver(server, apis.webhooks, `/${name}-business-system`);
    const url = `http://${place.host}:${(server.address() as AddressInfo).port}${receiver.path}`;
    await receiver.unregister();
    const { secret } = await apis.webhooks.createEndpoint({ url });
    server.on('request', (req, res) => {
      text(req)
        .then((body) => {
          const event = verifyWebhook(body, req.headers, secret);
          const subject =
            event.type === 'verification.completed'
              ? event.verification_id
              : `${event.management_id} ${'phase' in event ? event.phase : event.type}`;
          receiver.received.set(subject, { headers: req.headers, body });
          receiver.arrivals.emit(subject);
          res.end();
        })
        .catch(() => res.writeHead(400).end());
    });
    return receiver;
  }

  /** The event about a verification's id, or about "<a credential's id> <its phase>". */
  async eventFor(subject: string, interrupted?: AbortSignal, waitMs = WAIT_MS): Promise<Delivery> {
    const giveUp = new AbortController();
    const timer = setTimeout(() => giveUp.abort(), waitMs);
    const signal = AbortSignal.any([giveUp.signal, ...(interrupted ? [interrupted] : [])]);
    try {
      for (; ; await once(this.arrivals, subject, { signal })) {
        const delivery = this.received.get(subject);
        if (delivery) return delivery;
      }
    } catch (error) {
      throw new Error(`no signed webhook arrived within ${waitMs / 1000} s`, { cause: error });
    } finally {
      clearTimeout(timer);
    }
  }

  close(): Promise<void> {
    this.server.close().closeAllConnections();
    return this.unregister();
  }

  /** Also removes the endpoints that interrupted runs left registered. */
  private async unregister(): Promise<void> {
    for (const { id, url } of await listAll(this.webhooks.listEndpoints))
      if (url?.endsWith(this.path)) await this.webhooks.deleteEndpoint(id);
  }
}
