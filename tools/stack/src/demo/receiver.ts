import { EventEmitter, once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { ApiClient } from '@svc-trust/client';
import { Webhook } from 'standardwebhooks';
import { LOOPBACK } from '../ports';

const PATH = '/demo-business-system';
const WAIT_MS = 20_000;

/** The demo's business system: a webhook endpoint that takes only what is rightly signed. */
export class Receiver {
  private readonly received = new Map<unknown, string>();
  private readonly arrivals = new EventEmitter();

  private constructor(
    private readonly server: Server,
    private readonly endpoints: ApiClient,
  ) {}

  static async register(dispatcherUrl: string): Promise<Receiver> {
    const server = createServer();
    await once(server.listen(0, LOOPBACK), 'listening');
    const receiver = new Receiver(server, new ApiClient(`${dispatcherUrl}/management/api/webhook-endpoints`));
    const url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}${PATH}`;
    const { secret } = await receiver.endpoints.json<{ secret: string }>('POST', '', {
      url,
      event_types: ['verification.completed'],
    });
    server.on('request', (req, res) => {
      text(req)
        .then((body) => {
          const event = new Webhook(secret).verify(body, req.headers as Record<string, string>) as {
            verification_id: string;
          };
          receiver.received.set(event.verification_id, body);
          receiver.arrivals.emit('event');
          res.end();
        })
        .catch(() => res.writeHead(400).end());
    });
    return receiver;
  }

  /** The body of the event about a verification. */
  async eventFor(verificationId: string, interrupted: AbortSignal): Promise<string> {
    const giveUp = new AbortController();
    const timer = setTimeout(() => giveUp.abort(), WAIT_MS);
    try {
      for (
        const signal = AbortSignal.any([interrupted, giveUp.signal]);
        ;
        await once(this.arrivals, 'event', { signal })
      ) {
        const body = this.received.get(verificationId);
        if (body) return body;
      }
    } catch (error) {
      throw new Error(`no signed webhook arrived within ${WAIT_MS / 1000} s`, { cause: error });
    } finally {
      clearTimeout(timer);
    }
  }

  /** Also removes the endpoints that interrupted runs left registered. */
  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    const { content } = await this.endpoints.json<{ content: { id: string; url: string | null }[] }>(
      'GET',
      '?size=200',
    );
    for (const { id, url } of content) if (url?.endsWith(PATH)) await this.endpoints.json('DELETE', `/${id}`);
  }
}
