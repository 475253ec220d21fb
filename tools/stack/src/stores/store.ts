import type { Ports } from '../ports';
import type { Supervisor } from '../processes/supervisor';

export type StoreUrls = Record<'MONGODB_URL' | 'REDIS_URL' | 'AMQP_URL', string>;

export interface LocalRun {
  /** The server's executable. */
  program: string;
  port: number;
  dataDirectory: string;
  ports: Ports;
  supervisor: Supervisor;
}

/** How one store is found, run and reached. */
export interface Store {
  /** Its name as a process, and as a service of the Compose file. */
  name: string;
  title: string;
  setting: keyof StoreUrls;
  program: string;
  condaPackage: string;
  urlAt(port: number): string;
  /** Rejects until the store can be used. */
  probe(url: string): Promise<void>;
  /** What a store of our own needs once it listens. */
  initialise?(url: string): Promise<void>;
  run(run: LocalRun, isReady: () => Promise<boolean>): Promise<void>;
}
