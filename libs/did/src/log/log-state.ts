import type { JsonObject } from '@svc-trust/encoding';
import type { MethodVersion } from './entry';

export interface WitnessRule {
  threshold: number;
  ids: string[];
}

/** The parameters in force after an entry. */
export interface LogParameters {
  scid: string;
  updateKeys: string[];
  nextKeyHashes: string[];
  prerotation: boolean;
  portable: boolean;
  deactivated: boolean;
  witness: WitnessRule | null;
  /** For how many seconds the DID may be cached. */
  ttl?: number;
}

/** All that verifying the next entry needs. It is plain JSON, so a registry can store it and carry on. */
export interface LogState extends LogParameters {
  method: MethodVersion;
  did: string;
  document: JsonObject;
  entryCount: number;
  versionId: string;
  versionTime: string;
  /** Each witness rule that governed, with the last entry that it has to approve. */
  witnessDuties: (WitnessRule & { entry: number })[];
  /** How much document the log's patches have produced so far. */
  patchedBytes: number;
}
