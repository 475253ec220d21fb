import type { ServiceContext } from '@svc-trust/service';
import { batchedUpdates, type Update } from '@svc-trust/stores';
import type { Collection } from 'mongodb';
import { Counter } from 'prom-client';
import type { Config } from '../config';
import type { Endpoint, Endpoints } from '../endpoints/endpoints';
import { retryDelayMs } from './backoff';
import { send, type Sent } from './send';
import type { Delivery } from './store';

const ATTEMPTS_KEPT = 20;
const GONE = 410;

export interface Outcome extends Sent {
  state: Delivery['state'];
}

/** Makes one attempt at a claimed delivery, and records how it went. */
export class Attempts {
  private readonly outcomes: Counter<'outcome'>;
  private readonly update: (update: Update<Delivery>) => Promise<boolean>;

  constructor(
    private readonly context: Pick<ServiceContext<Config>, 'settings' | 'log' | 'metrics'>,
    private readonly endpoints: Endpoints,
    deliveries: Collection<Delivery>,
  ) {
    this.update = batchedUpdates(deliveries);
    this.outcomes = new Counter({
      name: 'svc_webhook_attempts_total',
      help: 'Delivery attempts, by the state that they left their delivery in',
      labelNames: ['outcome'],
      registers: [context.metrics],
    });
  }

  get timeoutMs(): number {
    return this.context.settings.WEBHOOK_TIMEOUT_SEC * 1000;
  }

  async make(delivery: Delivery, endpoint: Endpoint | undefined): Promise<Outcome | undefined> {
    if (!endpoint?.enabled) {
      const error = `not sent: the endpoint is ${endpoint ? 'disabled' : 'deleted'}`;
      return { attempt: { at: new Date(), status: null, error }, state: 'failed' };
    }
    const target = this.endpoints.targetOf(endpoint);
    // During a rollout, another replica has the settings for it and takes over when the claim ends.
    if (!target) return undefined;

    const sent = await send(delivery, target, this.timeoutMs);
    const { status } = sent.attempt;
    const isGone = status === GONE && (await this.endpoints.disable(endpoint, target));
    if (status !== null && status >= 200 && status < 300) return { ...sent, state: 'delivered' };
    return {
      ...sent,
      state: isGone || Date.now() >= this.deadlineOf(delivery) ? 'failed' : 'pending',
    };
  }

  async record(delivery: Delivery, { attempt, retryAfter, state }: Outcome): Promise<void> {
    const { _id, endpointId, eventId, startedAt, attemptCount, trace } = delivery;
    const now = Date.now();
    const retryAt = (): number =>
      Math.min(now + retryDelayMs(attemptCount, retryAfter, now, Math.random()), this.deadlineOf(delivery));
    const next =
      state === 'pending'
        ? { dueAt: new Date(retryAt()) }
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

  private deadlineOf({ startedAt }: Delivery): number {
    return startedAt.getTime() + this.context.settings.WEBHOOK_RETRY_PERIOD_SEC * 1000;
  }
}
