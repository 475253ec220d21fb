import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';

/** A reading of `performance.now()`, which no change of the system's time moves. */
export type Instant = number;

interface Slot<Value> {
  loaded?: { value: Value; startedAt: Instant };
  running?: { promise: Promise<Value>; startedAt: Instant };
  queued?: Promise<Value>;
  lastStart: Instant;
}

export interface FreshCacheOptions<Value> {
  load(key: string, previous: Value | undefined): Promise<Value>;
  /** The least time between the starts of two loads of one key. */
  minIntervalMs: number;
  maxBytes: number;
  bytesOf(value: Value): number;
}

// How long callers gather behind a running load before theirs starts anyway.
const GATHER_MS = 50;
const SLOT_BYTES = 4096;

/**
 * A cache whose callers say how fresh a value must be. A value is as old as the start of its load, because
 * the source may have changed while the answer was under way. Callers share loads; failures are not kept.
 */
export class FreshCache<Value> {
  private readonly slots: LRUCache<string, Slot<Value>>;

  constructor(private readonly options: FreshCacheOptions<Value>) {
    this.slots = new LRUCache({
      maxSize: options.maxBytes,
      sizeCalculation: ({ loaded }) => SLOT_BYTES + (loaded ? options.bytesOf(loaded.value) : 0),
    });
  }

  async get(key: string, notBefore: Instant): Promise<Value> {
    let slot = this.slots.get(key);
    if (!slot) this.slots.set(key, (slot = { lastStart: -Infinity }));
    if (slot.loaded && slot.loaded.startedAt >= notBefore) return slot.loaded.value;
    if (slot.running && slot.running.startedAt >= notBefore) return slot.running.promise;
    return (slot.queued ??= this.loadInTurn(key, slot));
  }

  private async loadInTurn(key: string, slot: Slot<Value>): Promise<Value> {
    // This always yields, so `queued` has been set by the time it is cleared below.
    await (slot.running
      ? Promise.race([slot.running.promise.catch(() => undefined), sleep(GATHER_MS)])
      : Promise.resolve());
    const pause = slot.lastStart + this.options.minIntervalMs - performance.now();
    if (pause > 0) await sleep(Math.ceil(pause));

    const startedAt = performance.now();
    const running = { promise: this.options.load(key, slot.loaded?.value), startedAt };
    Object.assign(slot, { queued: undefined, lastStart: startedAt, running });
    try {
      const value = await running.promise;
      if (startedAt > (slot.loaded?.startedAt ?? -Infinity)) this.keep(key, slot, { value, startedAt });
      return value;
    } finally {
      if (slot.running === running) slot.running = undefined;
    }
  }

  private keep(key: string, slot: Slot<Value>, loaded: Slot<Value>['loaded']): void {
    const changed = slot.loaded?.value !== loaded?.value;
    slot.loaded = loaded;
    // The LRU measures an entry only when it is added.
    if (changed && this.slots.peek(key) === slot && this.slots.delete(key)) this.slots.set(key, slot);
  }
}
