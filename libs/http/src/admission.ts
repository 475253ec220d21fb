// Overload control. A request holds a ticket from its arrival to its answer. On its way it waits, in one line, for
// three things: its turn, its body, and the memory to parse that. Nothing has been decided for a waiting request,
// so it can be shed with a 503: when we have kept it for 3 s, or when the line is full and it is the oldest.
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Counter, type Registry } from 'prom-client';
import { ApiError, overloaded } from './errors';

const MAX_TICKETS = 4096;
const MAX_TICKETS_PER_CLIENT = MAX_TICKETS / 2;
const MAX_WAITING_BYTES = 16 * 1024 * 1024;
const MAX_WAIT_MS = 3000;
// Parsed JSON can take thirty times its size. Ordinary and large bodies each get this much, and never wait for each other.
const MAX_PARSED_BYTES = 2 * 1024 * 1024;
const ORDINARY_BODY_BYTES = 32 * 1024;
// Of a body that nobody reads, Node takes in about this much.
const BUFFERED_BYTES = 128 * 1024;
// The line gets a slice of each turn of the event loop. So requests under way finish first, and a backlog gathers
// here, where its age shows, and not in the kernel's buffers.
const SLICE_MS = 10;
const MAX_REQUESTS_PER_SLICE = 64;
const ACCEPTING_MS = 20;
const SWEEP_MS = 100;

type Lane = 'ordinary' | 'large';
const laneOf = (bytes: number): Lane => (bytes > ORDINARY_BODY_BYTES ? 'large' : 'ordinary');

interface Ticket {
  res: ServerResponse;
  /** What it has taken, by account: memory of a lane, and a place of its client. */
  taken: Map<string, number>;
}

interface Wait {
  for: 'turn' | 'body' | 'memory';
  since: number;
  /** What it holds in the meantime. */
  bytes: number;
  proceed?: () => void;
  shed: (refusal: ApiError) => void;
}

const admissions = new WeakMap<IncomingMessage, Admission>();

export function admissionOf(req: IncomingMessage): Admission {
  const admission = admissions.get(req);
  if (!admission) throw new Error('the request did not come through an Admission');
  return admission;
}

export class Admission {
  private readonly tickets = new Map<IncomingMessage, Ticket>();
  /** What all tickets have taken, by account. */
  private readonly used = new Map<string, number>();
  /** Oldest first. */
  private readonly line = new Map<IncomingMessage, Wait>();
  private waitingBytes = 0;
  /** The lanes in which someone waits for memory. Nobody overtakes there, or small bodies would starve a larger one. */
  private blocked = new Set<Lane>();
  private hasAccepted = false;
  private hasNews = false;
  private isServing = false;
  private readonly shedRequests: Counter;
  private readonly refusal = overloaded();

  constructor(
    private readonly handler: RequestListener,
    metrics: Registry,
  ) {
    this.shedRequests = new Counter({
      name: 'svc_http_requests_shed_total',
      help: 'Requests that got 503 because the service had no time for them',
      registers: [metrics],
    });
    // For waits that run out, and for answers whose caller has left or does not read: no event tells of those.
    setInterval(() => {
      for (const req of this.tickets.keys()) this.endIfAnswered(req);
      if (this.line.size > 0) void this.serve();
    }, SWEEP_MS).unref();
  }

  readonly admit: RequestListener = (req, res) => {
    if (this.tickets.size >= MAX_TICKETS) {
      const [oldest] = this.line;
      if (oldest?.[1].for !== 'body') return this.refuse(res);
      this.shed(oldest[0]);
    }
    admissions.set(req, this);
    this.tickets.set(req, { res, taken: new Map() });
    res.once('close', () => this.endIfAnswered(req));
    const bytes = Math.min(Number(req.headers['content-length'] ?? 0), BUFFERED_BYTES);
    this.join(req, {
      for: 'turn',
      bytes,
      proceed: () => this.handler(req, res),
      shed: () => this.refuse(res),
    });
  };

  /** Node accepts one connection a turn, so turns must be short while connections are waiting. */
  readonly noteConnection = (): void => void (this.hasAccepted = true);

  /** One client whose requests stall must not shut the others out. */
  countFor(req: IncomingMessage, client: string): void {
    if (this.take(req, `client ${client}`, 1, MAX_TICKETS_PER_CLIENT)) return;
    const detail = `the limit of ${MAX_TICKETS_PER_CLIENT} requests at once is used up`;
    throw new ApiError(429, 'rate_limited', detail, { 'retry-after': '2' });
  }

  /** Until `leaveLine`. The caller says with `hold` how much has arrived. */
  waitForBody(req: IncomingMessage, shed: Wait['shed']): void {
    this.join(req, { for: 'body', bytes: 0, shed });
  }

  hold(req: IncomingMessage, bytes: number): void {
    const wait = this.line.get(req);
    if (!wait) return;
    this.waitingBytes += bytes - wait.bytes;
    wait.bytes = bytes;
    if (this.waitingBytes <= MAX_WAITING_BYTES) return;
    for (const [other, { bytes: held }] of this.line) {
      if (held > 0) this.shed(other);
      if (this.waitingBytes <= MAX_WAITING_BYTES) return;
    }
  }

  leaveLine(req: IncomingMessage): void {
    this.waitingBytes -= this.line.get(req)?.bytes ?? 0;
    this.line.delete(req);
  }

  async waitForMemory(req: IncomingMessage, bytes: number): Promise<void> {
    const lane = laneOf(bytes);
    if (!this.blocked.has(lane) && this.take(req, lane, bytes, MAX_PARSED_BYTES)) return;
    this.blocked.add(lane);
    await new Promise<void>((proceed, shed) => this.join(req, { for: 'memory', bytes, proceed, shed }));
  }

  /** For what a body inflates to. It does not wait. */
  reserveMemory(req: IncomingMessage, bytes: number): void {
    if (!this.take(req, laneOf(bytes), bytes, MAX_PARSED_BYTES)) throw this.refusal;
  }

  /** A request may pass the limit if it has the account to itself, as the largest submissions must. */
  private take(req: IncomingMessage, account: string, amount: number, limit: number): boolean {
    const taken = this.tickets.get(req)?.taken;
    const [own, used] = [taken?.get(account) ?? 0, this.used.get(account) ?? 0];
    if (!taken || (used + amount > limit && used > own)) return false;
    taken.set(account, own + amount);
    this.used.set(account, used + amount);
    return true;
  }

  private join(req: IncomingMessage, wait: Omit<Wait, 'since'>): void {
    this.line.set(req, { ...wait, since: performance.now(), bytes: 0 });
    this.hold(req, wait.bytes);
    if (wait.for !== 'body') void this.serve();
  }

  private async serve(): Promise<void> {
    this.hasNews = true;
    if (this.isServing) return;
    this.isServing = true;
    while (this.hasNews) {
      await nextTurn();
      for (const start = performance.now(); this.hasAccepted && performance.now() - start < ACCEPTING_MS;) {
        this.hasAccepted = false;
        await nextTurn();
      }
      this.hasNews = false;
      // A body in chunks has no length, so it counts as it comes in.
      for (const [req, wait] of this.line)
        if (wait.for === 'turn') this.hold(req, Math.max(wait.bytes, req.readableLength));
      await this.serveSlice();
    }
    this.isServing = false;
  }

  private async serveSlice(): Promise<void> {
    const start = performance.now();
    const blocked = new Set<Lane>();
    let served = 0;
    for (const [req, wait] of this.line) {
      if (served === MAX_REQUESTS_PER_SLICE || performance.now() - start > SLICE_MS) {
        this.hasNews = true;
        return;
      }
      if (wait.for === 'body') continue;
      const lane = laneOf(wait.bytes);
      if (wait.for === 'turn' && req.socket.destroyed) this.end(req);
      else if (start - wait.since > MAX_WAIT_MS) this.shed(req);
      else if (
        wait.for === 'memory' &&
        (blocked.has(lane) || !this.take(req, lane, wait.bytes, MAX_PARSED_BYTES))
      )
        blocked.add(lane);
      else {
        served++;
        this.leaveLine(req);
        wait.proceed?.();
        // A handler reads and parses its body in later ticks, which must count against the slice.
        await new Promise((resolve) => process.nextTick(resolve));
      }
    }
    this.blocked = blocked;
  }

  private shed(req: IncomingMessage): void {
    const wait = this.line.get(req);
    this.end(req);
    wait?.shed(this.refusal);
  }

  private endIfAnswered(req: IncomingMessage): void {
    if (this.tickets.get(req)?.res.writableEnded) this.end(req);
  }

  private end(req: IncomingMessage): void {
    for (const [account, amount] of this.tickets.get(req)?.taken ?? []) {
      const rest = (this.used.get(account) ?? 0) - amount;
      if (rest > 0) this.used.set(account, rest);
      else this.used.delete(account);
    }
    this.tickets.delete(req);
    this.leaveLine(req);
    if (this.blocked.size > 0) void this.serve();
  }

  private refuse(res: ServerResponse): void {
    const { refusal } = this;
    this.shedRequests.inc();
    res.writeHead(refusal.status, { ...refusal.headers, 'content-type': 'application/json' });
    res.end(JSON.stringify(refusal.toDto()));
  }
}
