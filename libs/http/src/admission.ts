import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Counter, type Registry } from 'prom-client';
import { overloaded } from './errors';

const MAX_REQUESTS = 4096;
const MAX_WAITING_BYTES = 8 * 1024 * 1024;
// Of a body that nobody reads, Node takes in about this much.
const BUFFERED_BYTES = 128 * 1024;
const MAX_WAIT_MS = 3000;
const SLICE_MS = 10;
const MAX_REQUESTS_PER_SLICE = 64;
const ACCEPTING_MS = 20;

interface Arrival {
  req: IncomingMessage;
  res: ServerResponse;
  at: number;
  bytes: number;
}

/**
 * Sheds what a service has no time for. New requests get a slice of each turn of the event loop, so those under
 * way finish first, and a backlog gathers here, where its age shows, and not in the kernel's buffers.
 * A request that is shed has not been looked at, so it is always safe to send again.
 */
export class Admission {
  private queue: Arrival[] = [];
  private present = 0;
  private waitingBytes = 0;
  private hasAccepted = false;
  private isServing = false;
  private readonly shed: Counter;
  private readonly refusal = overloaded();

  constructor(
    private readonly handler: RequestListener,
    metrics: Registry,
  ) {
    this.shed = new Counter({
      name: 'svc_http_requests_shed_total',
      help: 'Requests that got 503 because the service had no time for them',
      registers: [metrics],
    });
  }

  readonly admit: RequestListener = (req, res) => {
    const bytes = Math.min(Number(req.headers['content-length'] ?? 0), BUFFERED_BYTES);
    if (this.present >= MAX_REQUESTS || this.waitingBytes + bytes > MAX_WAITING_BYTES) {
      this.refuse(res);
      return;
    }
    this.present++;
    this.waitingBytes += bytes;
    res.once('close', () => this.present--);
    this.queue.push({ req, res, at: performance.now(), bytes });
    if (!this.isServing) void this.serve();
  };

  /** Node accepts one connection a turn, so turns must be short while connections are waiting. */
  readonly noteConnection = (): void => void (this.hasAccepted = true);

  private async serve(): Promise<void> {
    this.isServing = true;
    while (this.queue.length > 0) {
      await nextTurn();
      for (const start = performance.now(); this.hasAccepted && performance.now() - start < ACCEPTING_MS;) {
        this.hasAccepted = false;
        await nextTurn();
      }
      this.weighBodies();
      await this.serveSlice();
    }
    this.isServing = false;
  }

  /** A body in chunks has no length, so it counts as it comes in. */
  private weighBodies(): void {
    this.queue = this.queue.filter((arrival) => {
      const growth = Math.min(arrival.req.readableLength, BUFFERED_BYTES) - arrival.bytes;
      if (growth <= 0) return true;
      if (this.waitingBytes + growth > MAX_WAITING_BYTES) {
        this.waitingBytes -= arrival.bytes;
        this.refuse(arrival.res);
        return false;
      }
      this.waitingBytes += growth;
      arrival.bytes += growth;
      return true;
    });
  }

  private async serveSlice(): Promise<void> {
    const start = performance.now();
    for (let served = 0; served < MAX_REQUESTS_PER_SLICE && performance.now() - start < SLICE_MS;) {
      const arrival = this.queue.shift();
      if (!arrival) return;
      const { req, res, at, bytes } = arrival;
      this.waitingBytes -= bytes;
      if (req.socket.destroyed) continue;
      if (start - at > MAX_WAIT_MS) this.refuse(res);
      else {
        served++;
        this.handler(req, res);
        // A handler reads and parses its body in later ticks, which must count against the slice.
        await new Promise((resolve) => process.nextTick(resolve));
      }
    }
  }

  private refuse(res: ServerResponse): void {
    const { refusal } = this;
    this.shed.inc();
    res.writeHead(refusal.status, { ...refusal.headers, 'content-type': 'application/json' });
    res.end(JSON.stringify(refusal.toDto()));
  }
}
