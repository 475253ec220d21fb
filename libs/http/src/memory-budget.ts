// Parsed JSON can take thirty times its size, so only so many bytes of bodies are worked on at once.
import type { Request } from 'express';
import { overloaded } from './errors';

/** A response emits this when its handler is done with it, whether or not the caller is still there. */
export const ANSWERED = 'answered';

const BUDGET_BYTES = 2 * 1024 * 1024;
const MAX_WAITING_BYTES = 16 * 1024 * 1024;
const MAX_WAIT_MS = 3000;
const ORDINARY_BODY_BYTES = 32 * 1024;

class MemoryBudget {
  private usedBytes = 0;
  private waitingBytes = 0;
  private readonly bytesOf = new WeakMap<Request, number>();
  /** In the order of arrival. Each says whether its bytes are now reserved. */
  private readonly waiting = new Set<() => boolean>();

  tryToReserve(req: Request, bytes: number): boolean {
    const ownBytes = this.bytesOf.get(req) ?? 0;
    // A submission that is larger than the budget is worked on alone.
    if (this.usedBytes + bytes > BUDGET_BYTES && this.usedBytes > ownBytes) return false;
    this.bytesOf.set(req, ownBytes + bytes);
    this.usedBytes += bytes;
    req.res?.once(ANSWERED, () => {
      this.usedBytes -= bytes;
      for (const retry of this.waiting) if (!retry()) break;
    });
    return true;
  }

  reserve(req: Request, bytes: number): Promise<void> | undefined {
    if (this.waiting.size === 0 && this.tryToReserve(req, bytes)) return undefined;
    if (this.waitingBytes + bytes > MAX_WAITING_BYTES) throw overloaded();
    return new Promise((resolve, reject) => {
      const stopWaiting = (): void => {
        clearTimeout(timeout);
        this.waiting.delete(retry);
        this.waitingBytes -= bytes;
      };
      const retry = (): boolean => {
        if (!this.tryToReserve(req, bytes)) return false;
        stopWaiting();
        resolve();
        return true;
      };
      const timeout = setTimeout(() => {
        stopWaiting();
        reject(overloaded());
      }, MAX_WAIT_MS);
      this.waiting.add(retry);
      this.waitingBytes += bytes;
    });
  }
}

// Ordinary bodies never wait for the large ones of others.
const [ordinary, large] = [new MemoryBudget(), new MemoryBudget()];
const budgetFor = (bytes: number): MemoryBudget => (bytes > ORDINARY_BODY_BYTES ? large : ordinary);

export const reserveMemory = (req: Request, bytes: number): Promise<void> | undefined =>
  budgetFor(bytes).reserve(req, bytes);

/** For what a body inflates to. It does not wait. */
export function reserveMemoryNow(req: Request, bytes: number): void {
  if (!budgetFor(bytes).tryToReserve(req, bytes)) throw overloaded();
}
