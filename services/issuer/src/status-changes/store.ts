import type { Trace } from '@svc-trust/http';
import { openCollection, type StoredDocument } from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';
import type { BulkStatus, Skip } from './schemas';

/** A change of many credentials' status. The credentials that it is about are fixed when it is asked for. */
export interface Job extends StoredDocument {
  status: BulkStatus;
  stage: 'applying' | 'publishing' | 'done';
  matched: number;
  partCount: number;
  /** The parts before it are applied and counted. */
  nextPart: number;
  changed: number;
  skipped: Partial<Record<Skip['reason'], number>>;
  /** The status lists that must be published before it is done. */
  listIds: string[];
  /** A replica is working on it until then. That only saves work: nothing goes wrong if two do. */
  heldUntil: Date;
  trace: Trace;
  createdAt: Date;
  doneAt?: Date;
}

/** Some of a job's credentials. */
export interface Part extends StoredDocument {
  jobId: string;
  ids: string[];
  skipped?: Skip[];
  /** How many the parts up to this one have skipped, so that a page of them is found without counting. */
  skippedSoFar?: number;
  createdAt: Date;
}

export interface JobStore {
  jobs: Collection<Job>;
  parts: Collection<Part>;
}

export const PART_SIZE = 500;

export const partId = (jobId: string, number: number): string => `${jobId} ${number}`;

export const skippedBy = ({ skipped }: Job): number =>
  Object.values(skipped).reduce((sum, count) => sum + count, 0);

export async function openJobStore(db: Db): Promise<JobStore> {
  return {
    jobs: await openCollection(db, 'issuer_status_changes', [{ key: { stage: 1, createdAt: 1 } }]),
    parts: await openCollection(db, 'issuer_status_change_parts', [
      { key: { jobId: 1, skippedSoFar: 1 } },
      { key: { createdAt: 1 } },
    ]),
  };
}
