import { messageOf } from '@svc-trust/encoding';
import type { ServiceContext } from '@svc-trust/service';
import {
  batchedInserts,
  batchedLookups,
  batchedUpdates,
  insertedUnlessPresent,
  type Update,
} from '@svc-trust/stores';
import { continueTrace, outsideTraces } from '@svc-trust/tracing';
import type { Collection } from 'mongodb';
import type { Config } from '../config';
import type { Endpoint, Endpoints } from '../endpoints/endpoints';
import { Attempts } from './attempts';
import type { Delivery } from './store';

const ATTEMPTS_AT_ONCE = 64;
// A claim outlasts its attempt by this much, for the write of the result.
const CLAIM_MARGIN_MS = 7000;

interface Lane {
  endpointId: string;
  underWay: number;
  claiming: boolean;
  /** Set when something may have become due since the last claim began. */
  woken: boolean;
}

/** Decides which attempts are made when. Each endpoint has a lane of its own, so a slow or dead one delays no other. */
export class DeliveryWorker {
  private readonly lanes = new Map<string, Lane>();
  private readonly work = new Set<Promise<void>>();
  private readonly attempts: Attempts;
  private readonly insert: (delivery: Delivery) => Promise<void>;
  private readonly update: (update: Update<Delivery>) => Promise<boolean>;
  private readonly findEndpoint: (id: string) => Promise<Endpoint | undefined>;

  constructor(
    private readonly context: Pick<ServiceContext<Config>, 'settings' | 'log' | 'metrics' | 'stopping'>,
    endpoints: Endpoints,
    private readonly deliveries: Collection<Delivery>,
  ) {
    this.attempts = new Attempts(context, endpoints, deliveries);
    this.insert = batchedInserts(deliveries);
    this.update = batchedUpdates(deliveries);
    this.findEndpoint = batchedLookups(endpoints.collection, '_id');
  }

  /**
   * Resolves once the delivery is stored. If nothing waits in its lane, it is stored as claimed and sent at once.
   * That saves two reads and a write, which were over a tenth of MongoDB's CPU for a verification.
   */
  async add(delivery: Delivery, endpoint: Endpoint): Promise<void> {
    const lane = this.lanes.get(endpoint._id);
    const isBusy = lane && (lane.woken || lane.underWay >= ATTEMPTS_AT_ONCE);
    if (isBusy || this.context.stopping.aborted) {
      await insertedUnlessPresent(this.insert(delivery));
      this.wake(endpoint._id);
      return;
    }
    const claimed = { ...delivery, ...this.claimOn(delivery) };
    const stored = insertedUnlessPresent(this.insert(claimed));
    // The caller hears of a failed insert.
    const isOurs = stored.catch(() => false);
    this.start(this.laneOf(endpoint._id), claimed, async () => (await isOurs) && endpoint);
    await stored;
  }

  wake(endpointId: string): void {
    const lane = this.laneOf(endpointId);
    lane.woken = true;
    this.fillSoon(lane);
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

  private laneOf(endpointId: string): Lane {
    const lane = this.lanes.get(endpointId) ?? { endpointId, underWay: 0, claiming: false, woken: false };
    this.lanes.set(endpointId, lane);
    return lane;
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

  private fillSoon(lane: Lane): void {
    if (!lane.claiming) this.track(outsideTraces(() => this.fill(lane)));
  }

  private async fill(lane: Lane): Promise<void> {
    const { endpointId } = lane;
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
        // New deliveries may have taken places during the read, and must not take these during the claim.
        const taken = due.slice(0, ATTEMPTS_AT_ONCE - lane.underWay);
        if (due.length === freeSlots || taken.length < due.length) lane.woken = true;
        lane.underWay += taken.length;
        const claimed = await Promise.all(taken.map((candidate) => this.claim(candidate))).finally(
          () => (lane.underWay -= taken.length),
        );
        for (const delivery of claimed)
          if (delivery) this.start(lane, delivery, () => this.findEndpoint(endpointId));
      }
    } finally {
      lane.claiming = false;
      if (lane.underWay === 0) this.lanes.delete(endpointId);
    }
  }

  private claimOn({ attemptCount }: Delivery): Pick<Delivery, 'dueAt' | 'attemptCount'> {
    return {
      dueAt: new Date(Date.now() + this.attempts.timeoutMs + CLAIM_MARGIN_MS),
      attemptCount: attemptCount + 1,
    };
  }

  /** Undefined if another replica, or a replay, has changed the delivery since it was read. */
  private async claim(delivery: Delivery): Promise<Delivery | undefined> {
    const { _id, state, dueAt, startedAt, attemptCount } = delivery;
    const $set = this.claimOn(delivery);
    const isOurs = await this.update({
      filter: { _id, state, dueAt, startedAt, attemptCount },
      update: { $set },
    });
    return isOurs ? { ...delivery, ...$set } : undefined;
  }

  /** Holds a place in the lane until the endpoint has answered. `find` gives false if the delivery is not ours after all. */
  private start(lane: Lane, claimed: Delivery, find: () => Promise<Endpoint | undefined | false>): void {
    lane.underWay++;
    const attempt = async (traceparent: string): Promise<void> => {
      const delivery = { ...claimed, trace: { ...claimed.trace, traceparent } };
      const outcome = await find()
        .then((endpoint) => (endpoint === false ? undefined : this.attempts.make(delivery, endpoint)))
        .finally(() => {
          lane.underWay--;
          this.fillSoon(lane);
        });
      if (outcome) await this.attempts.record(delivery, outcome);
    };
    const attributes = { 'svc.endpoint_id': lane.endpointId, 'svc.attempt': claimed.attemptCount };
    this.track(
      continueTrace(claimed.trace.traceparent, () => ['deliver webhook', 'internal', attributes], attempt),
    );
  }
}
