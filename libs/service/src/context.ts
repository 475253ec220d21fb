import type { StorageCipher } from '@svc-trust/crypto';
import type { ResolverOptions } from '@svc-trust/did';
import type { Outbound } from '@svc-trust/http';
import type { CommonValues } from '@svc-trust/settings';
import type { RedisConnection } from '@svc-trust/stores';
import type { Db } from 'mongodb';
import type { Registry } from 'prom-client';
import type { Logger } from './log';

/** What a service gets to build itself from. */
export interface ServiceContext<Values = unknown> {
  readonly name: string;
  readonly settings: CommonValues & Values;
  readonly log: Logger;
  readonly metrics: Registry;
  readonly cipher: StorageCipher;
  readonly redis: RedisConnection | undefined;
  readonly outbound: Outbound;
  /** The guarded fetch and the clock with which DIDs, status lists and trust statements are read. */
  readonly registries: ResolverOptions;
  /** Aborted when the service stops taking requests. */
  readonly stopping: AbortSignal;
  /** Waits until MongoDB can be reached. */
  openDatabase(): Promise<Db>;
  /** The format version in which to write documents. Call it after `openDatabase`. */
  formatToWrite(): number;
  /** Runs a task now and again after each pause, until the service stops. A failure is logged. */
  repeat(name: string, pauseMs: number, task: () => Promise<unknown>): void;
  /** Clean-ups run after the last request is answered, the latest first. */
  onStop(cleanUp: () => unknown): void;
  /** Adds a line to /health/ready and the metrics. Only an essential dependency makes the service unready. */
  watch(name: string, dependency: Dependency): void;
}

export interface Dependency {
  essential: boolean;
  isUp(): boolean | Promise<boolean>;
}
