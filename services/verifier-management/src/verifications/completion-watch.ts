import { messageOf } from '@svc-trust/encoding';
import { type Logger, pause } from '@svc-trust/service';
import { withDeadline } from '@svc-trust/stores';
import type { VerificationStore } from '@svc-trust/verifications';
import type { Response } from 'express';

const REOPEN_PAUSE_MS = 250;

interface Waiter {
  wake: () => void;
  fail: (error: unknown) => void;
}

/** Holds reads until their verifications finish. While any wait, they share one change stream of MongoDB. */
export class CompletionWatch {
  private readonly waiters = new Map<string, Set<Waiter>>();
  private isWatching = false;
  private lastFailure: string | undefined;

  constructor(
    private readonly store: VerificationStore,
    private readonly stopping: AbortSignal,
    private readonly log: Logger,
  ) {
    stopping.addEventListener('abort', () => this.waiters.forEach((_, id) => this.wake(id)));
  }

  /** Resolves when the verification is no longer pending, the time is up, the caller has left, or the service drains. */
  async waitFor(id: string, ms: number, res: Response): Promise<void> {
    if (this.stopping.aborted || res.closed) return;
    const others = this.waiters.get(id) ?? new Set();
    const timers: NodeJS.Timeout[] = [];
    let waiter!: Waiter;
    const woken = new Promise<void>((wake, fail) => (waiter = { wake, fail }));
    this.waiters.set(id, others.add(waiter));
    if (!this.isWatching) void this.watch();
    res.once('close', waiter.wake);
    // After the waiter is known, so that no result falls between this look and the stream. Expiry writes nothing.
    this.store.pendingUntil(id).then((end) => {
      const left = end ? Math.min(ms, end.getTime() - Date.now() + 1) : 0;
      if (others.has(waiter)) timers.push(setTimeout(waiter.wake, left));
    }, waiter.fail);
    try {
      await woken;
    } finally {
      timers.forEach(clearTimeout);
      others.delete(waiter);
      if (others.size === 0) this.waiters.delete(id);
    }
  }

  private wake(id: string): void {
    for (const { wake } of this.waiters.get(id) ?? []) wake();
  }

  /** For what happened while no stream was open. */
  private lookAtAll(): void {
    for (const [id, waiters] of this.waiters) {
      this.store.pendingUntil(id).then(
        (end) => end ?? this.wake(id),
        (error: unknown) => waiters.forEach(({ fail }) => fail(error)),
      );
    }
  }

  private async watch(): Promise<void> {
    this.isWatching = true;
    while (this.waiters.size > 0) {
      const stream = this.store.watchEndings();
      // The stream has its start once it has its first token.
      stream.once('resumeTokenChanged', () => this.lookAtAll());
      try {
        while (this.waiters.size > 0) {
          const change = await withDeadline(stream.tryNext());
          if (change) this.wake(change.documentKey._id);
          this.lastFailure = undefined;
        }
      } catch (error) {
        if (messageOf(error) !== this.lastFailure && !this.stopping.aborted)
          this.log.warn('the change stream failed, so waiting reads poll', { error: messageOf(error) });
        this.lastFailure = messageOf(error);
        this.lookAtAll();
        await pause(REOPEN_PAUSE_MS, this.stopping);
      } finally {
        stream.close().catch(() => undefined);
      }
    }
    this.isWatching = false;
  }
}
