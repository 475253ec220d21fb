import { randomUUID } from 'node:crypto';
import type { Status, StatusBits } from '@svc-trust/credentials';
import type { Encrypted } from '@svc-trust/crypto';
import type { StoredDocument } from '@svc-trust/stores';
import type { Binary, IndexDescription } from 'mongodb';

/** Who signs. Where `kid` or `keyId` is absent the service's settings decide, so a key can be rotated there. */
export interface Signing {
  did: string;
  kid?: string;
  keyId?: string;
}

/** The half of a list that each allocation writes. It is kept small; the entries are in ListContent. */
export interface List extends StoredDocument {
  url: string;
  bits: StatusBits;
  size: number;
  purpose: string;
  /** How many entries have been handed out. */
  allocated: number;
  permutationKey: Encrypted<string>;
  did: string;
  createdAt: Date;
}

/** The half that publishing writes, under the same `_id`: the entry's id in the registry. */
export interface ListContent extends StoredDocument {
  url: string;
  bits: StatusBits;
  bytes: Binary;
  signing: Signing;
  /** Rises each time that changes are folded into `bytes`. */
  revision: number;
  /** The latest that is known of the registry's copy. `bytes` is never older than that copy. */
  published: { etag?: string; iat: number; kid: string };
  signAgainAt: Date;
}

export interface ListEntries {
  listId: string;
  url: string;
  bits: StatusBits;
  indexes: [number, ...number[]];
}

/**
 * A credential or statement with entries in a list. A change of status is stored in the record itself,
 * in the write that changes its state, and stays there until the registry has it.
 */
export interface WithStatus extends StoredDocument {
  statusEntries?: ListEntries;
  unpublished?: { id: string; status: Status; since: Date };
}

/** The fields to set. A change that replaces an unpublished one keeps its age. */
export function statusChange(status: Status, record?: WithStatus): Required<Pick<WithStatus, 'unpublished'>> {
  return { unpublished: { id: randomUUID(), status, since: record?.unpublished?.since ?? new Date() } };
}

export const UNPUBLISHED = { 'unpublished.since': { $exists: true } };

export const UNPUBLISHED_INDEX: IndexDescription = {
  key: { 'unpublished.since': 1, 'statusEntries.listId': 1 },
  partialFilterExpression: UNPUBLISHED,
};
