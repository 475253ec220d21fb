// Overload control. A request holds a ticket from its arrival to its answer. On its way it waits, in one line, for
// three things: its turn, its body, and memory for that body or for stored records. Nothing has been decided for a
// waiting request, so it can be shed with a 503: when we have kept it for 3 s, or when the line is full and it is the oldest.
//
// A request that someone else keeps waiting (a host, an event, or its own reader) moves what it holds to an account for
// that cause. So it crowds out only those that wait for the same.
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { MAX_DENSE_BYTES } from '@svc-trust/encoding';
import { type MemoryBudget, SMALL_RECORD_BYTES } from '@svc-trust/stores';
import { Counter, type Registry } from 'prom-client';
import { ApiError, overloaded, unavailable } from '../errors';
import { Accounts, type Holdings } from './accounts';
import { RequestMap } from './request-map';

const MAX_TICKETS = 4096;
const MAX_TICKETS_PER_CLIENT = MAX_TICKETS / 2;
const MAX_WAITING_BYTES = 16 * 1024 * 1024;
const MAX_WAIT_MS = 3000;
// Parsed JSON can take thirty times its size. Each lane gets this much, and none waits for another.
const MAX_PARSED_BYTES = 2 * 1024 * 1024;
const ORDINARY_BODY_BYTES = 32 * 1024;
const MAX_IDLE_TICKETS = 4096;
const MAX_UNREAD_BYTES = 48 * 1024 * 1024;
const STALLED_READER_MS = 30_000;
const SLOW_PARTY_MS = 200;
const MAX_BYTES_FOR_ALL_PARTIES = 3 * MAX_PARSED_BYTES;
// Of a body that nobody reads, Node takes in about this much.
const BUFFERED_BYTES = 128 * 1024;
// The line gets a slice of each turn of the event loop. So requests under way finish first, and a backlog gathers
// here, where its age shows, and not in the kernel's buffers.
const SLICE_MS = 10;
const MAX_REQUESTS_PER_SLICE = 64;
const ACCEPTING_MS = 20;
const SWEEP_MS = 100;

// A request takes its body's lane before that of records, so two can never wait for each other.
const LANES = ['ordinary', 'large', 'records'] as const;
type Lane = (typeof LANES)[number];
const laneOf = (bytes: number): Lane => (bytes > ORDINARY_BODY_BYTES ? 'large' : 'ordinary');

interface Ticket {
  res: ServerResponse;
  taken: Holdings;
  partyWaits?: Set<{ party: string; since: number; shed: (refusal: ApiError) => void }>;
}

interface Wait {
  for: 'turn' | 'body' | 'memory';
  since: number;
  /** What it holds in the meantime. */
  bytes: number;
  needs?: { lane: Lane; bytes: number };
  proceed?: () => void;
  shed: (refusal: ApiError) => void;
}

const admissions = new WeakMap<IncomingMessage, Admission>();

export function admissionOf(req: IncomingMessage): Admission {
  const admission = admissions.get(req);
  if (!admission) throw new Error('the request did not come through an Admission');
  return admission;
}

export function memoryBudgetOf(req: IncomingMessage): MemoryBudget {
  return { reserve: (bytes) => admissionOf(req).waitForRecords(req, bytes) };
}

const keptWaitingBy = (party: string): ApiError =>
  unavailable(
    `${party} is slow to answer, and too many requests are waiting for it; this one has had no effect`,
  );

export class Admission {
  private readonly tickets = new RequestMap<Ticket>();
  private readonly accounts = new Accounts();
  /** Oldest first. */
  private readonly line = new RequestMap<Wait>();
  private waitingBytes = 0;
  /** The one very large body that may wait beside the others. */
  private oversized: IncomingMessage | undefined;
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
    // No event tells of a wait that runs out, or of an answer whose caller has left or does not read.
    setInterval(() => {
      for (const [req, ticket] of this.tickets) this.review(req, ticket);
      if (this.line.size > 0) void this.serve();
    }, SWEEP_MS).unref();
  }

  readonly admit: RequestListener = (req, res) => {
    if (this.tickets.size - this.accounts.totalOf('idle') >= MAX_TICKETS) {
      const [oldest] = this.line;
      if (oldest?.[1].for !== 'body') return this.refuse(res);
      this.shed(oldest[0]);
    }
    admissions.set(req, this);
    this.tickets.set(req, { res, taken: new Map() });
    res.once('close', () => res.writableEnded && this.end(req));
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
    if (bytes > MAX_DENSE_BYTES) this.oversized ??= req;
    const counted = req === this.oversized ? 0 : bytes;
    this.waitingBytes += counted - wait.bytes;
    wait.bytes = counted;
    if (this.waitingBytes <= MAX_WAITING_BYTES) return;
    for (const [other, { bytes: held }] of this.line) {
      if (held > 0) this.shed(other);
      if (this.waitingBytes <= MAX_WAITING_BYTES) return;
    }
  }

  leaveLine(req: IncomingMessage): void {
    this.waitingBytes -= this.line.get(req)?.bytes ?? 0;
    this.line.delete(req);
    if (req === this.oversized) this.oversized = undefined;
  }

  waitForMemory(req: IncomingMessage, bytes: number): Promise<void> {
    return this.waitInLane(req, { lane: laneOf(bytes), bytes }, bytes);
  }

  /** For what a body inflates to. It does not wait. */
  reserveMemory(req: IncomingMessage, bytes: number): void {
    if (!this.takeMemory(req, { lane: laneOf(bytes), bytes })) throw this.refusal;
  }

  async waitForRecords(req: IncomingMessage, bytes: number): Promise<void> {
    const ticket = this.tickets.get(req);
    // An answer in parts queues again for each, so that it keeps nobody out for its whole length.
    const held = ticket?.res.headersSent ? undefined : ticket?.taken.get('records');
    if (bytes <= (held ?? SMALL_RECORD_BYTES)) return;
    this.release(req, ['records', 'unread']);
    await this.waitInLane(req, { lane: 'records', bytes }, 0);
  }

  /** For a request that waits for an event, and holds nothing in the meantime. */
  async whileIdle(req: IncomingMessage, wait: () => Promise<void>): Promise<void> {
    if (!this.take(req, 'idle', 1, MAX_IDLE_TICKETS))
      throw unavailable(`this replica holds ${MAX_IDLE_TICKETS} waiting requests already`);
    this.release(req, LANES);
    await wait().finally(() => this.release(req, ['idle']));
  }

  /** For a step that depends on someone else's host. It must have no effect, because the request may be shed during it. */
  async dependingOn<Result>(
    req: IncomingMessage,
    party: string,
    step: () => Promise<Result>,
  ): Promise<Result> {
    const ticket = this.tickets.get(req);
    if (!ticket) throw this.refusal;
    if (this.accounts.totalOf(party) > 0 && !this.chargeTo(party, req, ticket)) throw keptWaitingBy(party);
    return new Promise((resolve, shed) => {
      const [waits, wait] = [(ticket.partyWaits ??= new Set()), { party, since: performance.now(), shed }];
      waits.add(wait);
      void step()
        .then(resolve, shed)
        .finally(() => waits.delete(wait));
    });
  }

  private chargeTo(party: string, req: IncomingMessage, { taken }: Ticket): boolean {
    const { accounts } = this;
    const bytes = LANES.reduce((sum, lane) => sum + (taken.get(lane) ?? 0), 0);
    // A very large one keeps its lane, because there is no memory for a second beside it.
    if (bytes === 0 || bytes > MAX_DENSE_BYTES) return true;
    if (!accounts.fits(taken, party, bytes, MAX_PARSED_BYTES)) return false;
    // Many parties may share one host that hangs. Those that have waited longest make room.
    for (const [other, { taken: held, partyWaits = [] }] of this.tickets) {
      if (accounts.fits(taken, 'parties', bytes, MAX_BYTES_FOR_ALL_PARTIES)) break;
      if (other === req || !held.has('parties')) continue;
      for (const wait of partyWaits) {
        wait.shed(keptWaitingBy(wait.party));
        this.release(other, ['parties', wait.party]);
      }
    }
    if (!accounts.take(taken, 'parties', bytes, MAX_BYTES_FOR_ALL_PARTIES)) return false;
    accounts.take(taken, party, bytes);
    this.release(req, LANES);
    return true;
  }

  private async waitInLane(
    req: IncomingMessage,
    needs: Required<Wait>['needs'],
    bytes: number,
  ): Promise<void> {
    if (!this.blocked.has(needs.lane) && this.takeMemory(req, needs)) return;
    this.blocked.add(needs.lane);
    await new Promise<void>((proceed, shed) =>
      this.join(req, { for: 'memory', bytes, needs, proceed, shed }),
    );
  }

  private takeMemory(req: IncomingMessage, { lane, bytes }: Required<Wait>['needs']): boolean {
    // Large records become large answers.
    if (lane === 'records' && this.accounts.totalOf('unread') >= MAX_UNREAD_BYTES) return false;
    return this.take(req, lane, bytes, MAX_PARSED_BYTES);
  }

  private take(req: IncomingMessage, account: string, amount: number, limit: number): boolean {
    const taken = this.tickets.get(req)?.taken;
    return taken !== undefined && this.accounts.take(taken, account, amount, limit);
  }

  private release(req: IncomingMessage, accounts?: readonly string[]): void {
    const taken = this.tickets.get(req)?.taken;
    if (taken) this.accounts.release(taken, accounts);
    if (this.blocked.size > 0) void this.serve();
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
      if (wait.for === 'body') continue;
      const { needs } = wait;
      if (wait.for === 'turn' && req.socket.destroyed) this.end(req);
      else if (start - wait.since > MAX_WAIT_MS && !this.isHalfAnswered(req)) this.shed(req);
      else if (needs && (blocked.has(needs.lane) || !this.takeMemory(req, needs))) {
        blocked.add(needs.lane);
        continue;
      } else {
        served++;
        this.leaveLine(req);
        wait.proceed?.();
        // A handler reads and parses its body in later ticks, which must count against the slice.
        await new Promise((resolve) => process.nextTick(resolve));
      }
      // Only once the line has moved, or a slow processor would never get past those who cannot go on.
      if (served === MAX_REQUESTS_PER_SLICE || performance.now() - start > SLICE_MS) {
        this.hasNews = true;
        return;
      }
    }
    this.blocked = blocked;
  }

  /** It is too late for a 503. */
  private isHalfAnswered(req: IncomingMessage): boolean {
    return this.tickets.get(req)?.res.headersSent === true && !req.socket.destroyed;
  }

  private shed(req: IncomingMessage): void {
    const wait = this.line.get(req);
    this.end(req);
    wait?.shed(this.refusal);
  }

  private review(req: IncomingMessage, ticket: Ticket): void {
    const { res, taken, partyWaits } = ticket;
    for (const { party, since, shed } of partyWaits ?? []) {
      if (performance.now() - since > SLOW_PARTY_MS && !this.chargeTo(party, req, ticket))
        shed(keptWaitingBy(party));
    }
    const unread = req.socket.destroyed ? 0 : res.writableLength;
    if (unread > 0 && LANES.some((lane) => lane !== 'ordinary' && taken.has(lane))) {
      this.release(req, LANES);
      this.accounts.take(taken, 'unread', unread);
      res.setTimeout(STALLED_READER_MS);
    }
    const isAbandoned = res.headersSent && req.socket.destroyed;
    if (isAbandoned || (res.writableEnded && (unread === 0 || !taken.has('unread')))) this.end(req);
  }

  private end(req: IncomingMessage): void {
    this.release(req);
    this.tickets.delete(req);
    this.leaveLine(req);
  }

  private refuse(res: ServerResponse): void {
    const { refusal } = this;
    this.shedRequests.inc();
    res.writeHead(refusal.status, { ...refusal.headers, 'content-type': 'application/json' });
    res.end(JSON.stringify(refusal.toDto()));
  }
}
