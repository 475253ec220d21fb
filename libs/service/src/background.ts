import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@svc-trust/encoding';
import { Gauge } from 'prom-client';
import type { ServiceContext } from './context';
import type { Logger } from './log';

/** Resolves after the time, or at once when the signal aborts. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => undefined);
}

export async function repeatUntil(
  signal: AbortSignal,
  log: Logger,
  { name, pauseMs, task }: { name: string; pauseMs: number; task: () => Promise<unknown> },
): Promise<void> {
  // An outage is logged when it starts and when it ends, not at every try.
  let lastFailure: string | undefined;
  while (!signal.aborted) {
    try {
      await task();
      if (lastFailure !== undefined) log.info(`${name} works again`);
      lastFailure = undefined;
    } catch (error) {
      if (messageOf(error) !== lastFailure)
        log.warn(`${name} failed and will be tried again`, { error: messageOf(error) });
      lastFailure = messageOf(error);
    }
    await pause(pauseMs, signal);
  }
}

/** A gauge that is read from a store at each scrape. While the store is down it is NaN, and the scrape succeeds. */
export function storeGauge(
  { metrics }: Pick<ServiceContext, 'metrics'>,
  name: string,
  help: string,
  read: () => Promise<number>,
): void {
  const gauge: Gauge = new Gauge({
    name,
    help,
    registers: [metrics],
    collect: async () => gauge.set(await read().catch(() => NaN)),
  });
}

export function secondsSince(time: Date | string | null | undefined): number {
  return time ? Math.max(0, (Date.now() - new Date(time).getTime()) / 1000) : 0;
}
