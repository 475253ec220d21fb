import { pause } from '@svc-trust/service';
import type { VerificationStore } from '@svc-trust/verifications';

const LOOK_EVERY_MS = 50;

interface Waiter {
  id: string;
  deadline: number;
  hasLeft: () => boolean;
  resolve: () => void;
  reject: (error: unknown) => void;
}

/** Holds reads until their verifications finish. However many wait, they share one query. */
export class CompletionWatch {
  private readonly waiters = new Set<Waiter>();
  private watching = false;

  constructor(
    private readonly store: VerificationStore,
    private readonly stopping: AbortSignal,
  ) {}

  /** Resolves when the verification is no longer pending, the time is up, the caller has left, or the service drains. */
  waitFor(id: string, ms: number, hasLeft: () => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      this.waiters.add({ id, deadline: performance.now() + ms, hasLeft, resolve, reject });
      if (!this.watching) void this.watch();
    });
  }

  private async watch(): Promise<void> {
    this.watching = true;
    while (this.waiters.size > 0) {
      await pause(LOOK_EVERY_MS, this.stopping);
      const waiters = [...this.waiters];
      try {
        const pending = await this.store.stillPending(waiters.map(({ id }) => id));
        for (const waiter of waiters) {
          const isOver = performance.now() >= waiter.deadline || waiter.hasLeft() || this.stopping.aborted;
          if (pending.has(waiter.id) && !isOver) continue;
          this.waiters.delete(waiter);
          waiter.resolve();
        }
      } catch (error) {
        for (const { reject } of this.waiters) reject(error);
        this.waiters.clear();
      }
    }
    this.watching = false;
  }
}
