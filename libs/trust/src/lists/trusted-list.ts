import { isoSeconds } from '@svc-trust/crypto';
import { FetchError } from '@svc-trust/did';
import { FormatError, quote } from '@svc-trust/encoding';
import type { CertificateAnchor } from '../certificates/certificate-source';
import { nextRefresh } from '../certificates/refresh';
import { anchorsOf, type ListSource } from './list-anchors';
import type { ListContent } from './list-content';
import { checkCurrent, readTrustedList } from './read-list';

export interface ListCopy {
  bytes: Buffer;
  /** 0 for a format that has none. */
  sequence: number;
  readAt: Date;
}

/** Keeps the newest copy of a list across restarts and replicas. */
export interface ListArchive {
  newest(): Promise<ListCopy | undefined>;
  /** Changes nothing if it holds a higher sequence number. */
  keep(copy: ListCopy): Promise<void>;
}

export interface TrustedListOptions {
  /** Reads the list's URL or file. */
  download: () => Promise<Buffer>;
  archive: ListArchive;
  now: () => Date;
  refreshMs: number;
}

interface Held extends ListCopy {
  content: ListContent;
  anchors: CertificateAnchor[];
}

/** For a list that names no next update. */
const USABLE_AFTER_READING_MS = 86_400_000;
// Checking a large list holds up the process, and a faulty one would be checked again and again.
const PAUSE_PER_CHECK_TIME = 50;

const isFaultOfTheList = (error: unknown): error is Error =>
  error instanceof FormatError || error instanceof FetchError;

/** One trusted list, kept current. It is used until its next update, and never replaced by an older one. */
export class TrustedList {
  /** Why the last refresh failed, if it did. */
  fault: string | undefined = 'it has not been read yet';
  private held: Held | undefined;
  private refreshAt = 0;
  private pausedUntil = 0;

  constructor(
    readonly source: ListSource,
    private readonly options: TrustedListOptions,
  ) {}

  /** It is in the past if there is no copy to use. */
  get usableUntil(): Date {
    const { held } = this;
    return held
      ? (held.content.nextUpdate ?? new Date(held.readAt.getTime() + USABLE_AFTER_READING_MS))
      : new Date(0);
  }

  get isUsable(): boolean {
    return this.usableUntil > this.options.now();
  }

  get anchors(): readonly CertificateAnchor[] {
    return this.isUsable ? (this.held?.anchors ?? []) : [];
  }

  get skipped(): readonly string[] {
    return this.held?.content.skipped ?? [];
  }

  /** Why it cannot be used. */
  get whyUnusable(): string | undefined {
    if (this.isUsable) return undefined;
    const ended = this.held && `it has been stale since ${isoSeconds(this.usableUntil)}`;
    return `the trusted list ${quote(this.source.name)} cannot be used: ${[ended, this.fault].filter(Boolean).join(', and ')}`;
  }

  get isDue(): boolean {
    return Math.max(this.refreshAt, this.pausedUntil) <= this.options.now().getTime();
  }

  /** A failure leaves the copy that is held in use, and is kept in `fault`. */
  async refresh(): Promise<void> {
    const { archive, download, now, refreshMs } = this.options;
    this.refreshAt = nextRefresh(now().getTime(), refreshMs, 'failed');
    const archived = await archive.newest();
    if (archived && (!this.held || archived.sequence > this.held.sequence)) {
      // It may have run out, or be by a signer who is no longer pinned. Its number counts all the same.
      await this.take(archived.bytes, archived.readAt, 0).catch((error: unknown) => {
        if (!isFaultOfTheList(error)) throw error;
      });
    }
    try {
      const floor = Math.max(archived?.sequence ?? 0, this.held?.sequence ?? 0);
      const { bytes, sequence, readAt } = await this.take(await download(), now(), floor);
      this.fault = undefined;
      await archive.keep({ bytes, sequence, readAt });
      this.refreshAt = nextRefresh(now().getTime(), refreshMs, this.usableUntil.getTime());
    } catch (error) {
      if (!isFaultOfTheList(error)) throw error;
      this.fault = error.message;
    }
  }

  private async take(bytes: Buffer, readAt: Date, floor: number): Promise<Held> {
    const { held, source } = this;
    const at = this.options.now();
    const content = held?.bytes.equals(bytes)
      ? held.content
      : await readTrustedList(bytes, source.format, source.signers, at).catch((error: unknown) => {
          const now = this.options.now().getTime();
          this.pausedUntil = now + PAUSE_PER_CHECK_TIME * (now - at.getTime());
          throw error;
        });
    checkCurrent(content, at);
    const { sequence = 0 } = content;
    if (sequence < floor)
      throw new FormatError(
        `it is older than one that was read before: its sequence number is ${sequence}, not ${floor} or more`,
      );
    return (this.held = { bytes, sequence, readAt, content, anchors: anchorsOf(content, source) });
  }
}
