// Parsed JSON can take thirty times its size, so only so many bytes of bodies are worked on at once.
import type { Request } from 'express';
import { overloaded } from './errors';

/** A response emits this when its handler is done with it, whether or not the caller is still there. */
export const ANSWERED = 'answered';

const ROOM_BYTES = 2 * 1024 * 1024;
const MOST_WAITING_BYTES = 16 * 1024 * 1024;
const LONGEST_WAIT_MS = 3000;
const ORDINARY_BODY_BYTES = 32 * 1024;

class Room {
  private usedBytes = 0;
  private waitingBytes = 0;
  private readonly bytesOf = new WeakMap<Request, number>();
  /** In the order of arrival. Each says whether it got in. */
  private readonly waiting = new Set<() => boolean>();

  tryToEnter(req: Request, bytes: number): boolean {
    const ownBytes = this.bytesOf.get(req) ?? 0;
    // A submission that is larger than the room is worked on alone.
    if (this.usedBytes + bytes > ROOM_BYTES && this.usedBytes > ownBytes) return false;
    this.bytesOf.set(req, ownBytes + bytes);
    this.usedBytes += bytes;
    req.res?.once(ANSWERED, () => {
      this.usedBytes -= bytes;
      for (const enter of this.waiting) if (!enter()) break;
    });
    return true;
  }

  enter(req: Request, bytes: number): Promise<void> | undefined {
    if (this.waiting.size === 0 && this.tryToEnter(req, bytes)) return undefined;
    if (this.waitingBytes + bytes > MOST_WAITING_BYTES) throw overloaded();
    return new Promise((resolve, reject) => {
      const stopWaiting = (): void => {
        clearTimeout(patience);
        this.waiting.delete(enter);
        this.waitingBytes -= bytes;
      };
      const enter = (): boolean => {
        if (!this.tryToEnter(req, bytes)) return false;
        stopWaiting();
        resolve();
        return true;
      };
      const patience = setTimeout(() => {
        stopWaiting();
        reject(overloaded());
      }, LONGEST_WAIT_MS);
      this.waiting.add(enter);
      this.waitingBytes += bytes;
    });
  }
}

// Ordinary bodies never wait for the large ones of others.
const [ordinary, large] = [new Room(), new Room()];
const roomFor = (bytes: number): Room => (bytes > ORDINARY_BODY_BYTES ? large : ordinary);

export const awaitRoom = (req: Request, bytes: number): Promise<void> | undefined =>
  roomFor(bytes).enter(req, bytes);

/** For what a body inflates to. It does not wait. */
export function claimRoom(req: Request, bytes: number): void {
  if (!roomFor(bytes).tryToEnter(req, bytes)) throw overloaded();
}
