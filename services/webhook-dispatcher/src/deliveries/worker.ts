import { messageOf } from '@svc-trust/encoding';
import type { ServiceContext } from '@svc-trust/service';
import { batchedLookups, batchedUpdates, type Update } from '@svc-trust/stores';
import { continueTrace, outsideTraces } from '@svc-trust/tracing';
import type { Collection } from 'mongodb';
import { Counter } from 'prom-client';
import type { Config } from '../config';
import type { Endpoint, Endpoints } from '../endpoints/endpoints';
import { retryDelayMs } from './backoff';
import { send, type Sent } from './send';
import type { Delivery } from './store';

const ATTEMPTS_AT_ONCE = 64;
// A claim outlasts its attempt by this much, for the write of the result.
const CLAIM_MARGIN_MS = 7000;
const ATTEMPTS_KEPT = 20;
const GONE = 410;

interface Lane {
  underWay: number;
  claiming: boolean;
  /** Set when something may have become due since the last claim began. */
  woken: boolean;
}

/** Makes the attempts. Each endpoint has a lane of its own, so a slow or dead one delays no other. */
export class DeliveryWorker {
  private readonly lanes = new Map<string, Lane>();
  private readonly work = new Set<Promise<void>>();
  private readonly outcomes: Counter<'outcome'>;
  private readonly update: (update: Update<Delivery>) => Promise<boolean>;
  private readonly findEndpoint: (id: string) => Promise<Endpoint | undefined>;

  constructor(
    private readonly context: Pick<ServiceContext<Config>, 'settings' | 'log' | 'metrics' | 'stopping'>,
    private readonly endpoints: Endpoints,
    private readonly deliveries: Collection<Delivery>,
  ) {
    this.update = batchedUpdates(deliveries);
    this.findEndpoint = batchedLookups(endpoints.collection, '_id');
    this.outcomes = new Counter({
      name: 'svc_webhook_attempts_total',
      help: 'Delivery attempts, by the state that they left their delivery in',
      labelNames: ['outcome'],
      registers: [context.metrics],
    });
  }

  wake(endpointId: string): void {
    const lane = this.lanes.get(endpointId) ?? { underWay: 0, claiming: false, woken: false };
    this.lanes.set(endpointId, lane);
    lane.woken = true;
    if (!lane.claiming) this.track(outsideTraces(() => this.fill(endpointId, lane)));
  }

  /** Finds retries, and what another replica left behind. It reads one index entry for each endpoint. */
  async sweep(): Promise<void> {
    const due = await this.deliveries
      .aggregate<{ _id: string }>([
        { $match: { state: 'pending' } },
        { $sort: { endpointId: 1, dueAt: 1 } },
        { $group: { _id: '$endpointId', dueAt: { $first: '$dueAt' } } },
        { $match: { dueAt: { $lte: new Date() } } },
      ])
      .toArray();
    for (const { _id } of due) this.wake(_id);
  }

  async finished(): Promise<void> {
    while (this.work.size > 0) await Promise.all(this.work);
  }

  private track(task: Promise<void>): void {
    const tracked = task
      .catch(
        (error: unknown) =>
          void this.context.log.warn('a delivery was interrupted and will be tried again', {
            error: messageOf(error),
          }),
      )
      .finally(() => this.work.delete(tracked));
    this.work.add(tracked);
  }

  private async fill(endpointId: string, lane: Lane): Promise<void> {
    lane.claiming = true;
    try {
      while (lane.woken && lane.underWay < ATTEMPTS_AT_ONCE && !this.context.stopping.aborted) {
        lane.woken = false;
        const freeSlots = ATTEMPTS_AT_ONCE - lane.underWay;
        const due = await this.deliveries
          .find(
            { state: 'pending', endpointId, dueAt: { $lte: new Date() } },
            { sort: { dueAt: 1 }, limit: freeSlots },
          )
          .toArray();
        if (due.length === freeSlots) lane.woken = true;
        const freePlace = (): void => {
          lane.underWay--;
          if (!lane.claiming) this.track(this.fill(endpointId, lane));
        };
        for (const delivery of await Promise.all(due.map((candidate) => this.claim(candidate)))) {
          if (!delivery) continue;
          lane.underWay++;
          const attempt = continueTrace(
            delivery.trace.traceparent,
            () => [
              'deliver webhook',
              'internal',
              { 'svc.endpoint_id': endpointId, 'svc.attempt': delivery.attemptCount },
            ],
            (traceparent) => this.attempt({ ...delivery, trace: { ...delivery.trace, traceparent } }),
          );
          this.track(attempt.finally(freePlace));
        }
      }
    } finally {
      lane.claiming = false;
      if (lane.underWay === 0) this.lanes.delete(endpointId);
    }
  }

  /** Undefined if another replica, or a replay, has changed the delivery since it was read. */
  private async claim(delivery: Delivery): Promise<Delivery | undefined> {
    const { _id, state, dueAt, startedAt, attemptCount } = delivery;
    const $set = {
      dueAt: new Date(Date.now() + this.timeoutMs + CLAIM_MARGIN_MS),
      attemptCount: attemptCount + 1,
    };
    const isOurs = await this.update({
      filter: { _id, state, dueAt, startedAt, attemptCount },
      update: { $set },
    });
    return isOurs ? { ...delivery, ...$set } : undefined;
  }

  private async attempt(delivery: Delivery): Promise<void> {
    const endpoint = await this.findEndpoint(delivery.endpointId);
    if (!endpoint?.enabled) {
      const error = `not sent: the endpoint is ${endpoint ? 'disabled' : 'deleted'}`;
      return this.record(delivery, { attempt: { at: new Date(), status: null, error } }, 'failed');
    }
    const target = this.endpoints.targetOf(endpoint);
    // During a rollout, another replica has the settings for it and takes over when the claim ends.
    if (!target) return;

    const sent = await send(delivery, target, this.timeoutMs);
    const { status } = sent.attempt;
    if (status === GONE)
      await this.endpoints.collection.updateOne({ _id: endpoint._id }, { $set: { enabled: false } });
    if (status !== null && status >= 200 && status < 300) return this.record(delivery, sent, 'delivered');
    return this.record(
      delivery,
      sent,
      status === GONE || Date.now() >= this.deadlineOf(delivery) ? 'failed' : 'pending',
    );
  }

  private get timeoutMs(): number {
    return this.context.settings.WEBHOOK_TIMEOUT_SEC * 1000;
  }

  private deadlineOf({ startedAt }: Delivery): number {
    return startedAt.getTime() + this.context.settings.WEBHOOK_RETRY_PERIOD_SEC * 1000;
  }

  private async record(
    delivery: Delivery,
    { attempt, retryAfter }: Sent,
    state: Delivery['state'],
  ): Promise<void> {
    const { _id, endpointId, eventId, startedAt, attemptCount, trace } = delivery;
    const now = Date.now();
    const next =
      state === 'pending'
        ? {
            dueAt: new Date(
              Math.min(
                now + retryDelayMs(attemptCount, retryAfter, now, Math.random()),
                this.deadlineOf(delivery),
              ),
            ),
          }
        : { purgeAt: new Date(now + this.context.settings.WEBHOOK_RETENTION_SEC * 1000) };
    // A replay or a later claim has taken over if these no longer match.
    await this.update({
      filter: { _id, startedAt, attemptCount },
      update: { $set: { state, ...next }, $push: { attempts: { $each: [attempt], $slice: -ATTEMPTS_KEPT } } },
    });
    this.outcomes.inc({ outcome: state });
    const { status, error } = attempt;
    this.context.log.log(state === 'delivered' ? 'info' : 'warn', 'webhook attempt', {
      state,
      status,
      error,
      endpointId,
      eventId,
      ...trace,
    });
  }
}
