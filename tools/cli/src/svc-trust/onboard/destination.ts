export type Entries = Record<string, string>;

/** A set of named values, which is written once and never replaced. */
export interface Slot {
  description: string;
  read(): Promise<Entries | undefined>;
  /** Fails if the slot has been filled since it was read. */
  create(entries: Entries): Promise<void>;
}

export interface Destination {
  /** What the service starts with. */
  settings: Slot;
  /** What controls the DID. No service gets it. */
  owner: Slot;
}
