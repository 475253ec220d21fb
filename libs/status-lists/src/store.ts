import { randomUUID } from 'node:crypto';
import { type Status, type StatusBits, StatusList } from '@svc-trust/credentials';
import type { Encrypted } from '@svc-trust/crypto';
import type { StoredDocument } from '@svc-trust/stores';
import type { Binary, Collection, Filter, IndexDescription } from 'mongodb';

/** It stands in place of a DID where a certificate signs. */
export const X509 = 'x509';

/** Who signs. Where `kid` or `keyId` is absent the service's settings decide, so a key can be rotated there. */
export interface Signing {
  did: string;
  kid?: string;
  keyId?: string;
  /** For a list under X509: the chain that it was made under. */
  x5c?: string[];
}

/** The half of a list that each allocation writes. It is kept small; the entries are in ListContent. */
export interface List extends StoredDocument {
  url: string;
  bits: StatusBits;
  size: number;
  purpose: string;
  /** How many entries have been handed out. */
  allocated: number;
  /** Why it hands out no more. Only a list that was closed on request can be opened again. */
  closed?: 'on request' | 'restored' | 'revoked';
  permutationKey: Encrypted<string>;
  did: string;
  /** The hash of the certificate that it was made under, if `did` is X509. */
  certificateHash?: string;
  /** Its owner made it unasked, and takes entries from it unasked. */
  automatic?: true;
  createdAt: Date;
}

/** The half that publishing writes, under the same `_id`: the entry's id in the registry. */
export interface ListContent extends StoredDocument {
  url: string;
  bits: StatusBits;
  bytes: Binary;
  signing: Signing;
  /** Rises with each change of `bytes` or `signing`, and with each token that is signed. */
  revision: number;
  /** The latest that is known of the registry's copy. `bytes` is never older than that copy. */
  published: { etag?: string; iat: number; kid: string; keyHash?: string; revision?: number };
  /** The latest tokens, each noted before its upload. One in the registry that is not here was made from other data. */
  signed?: SignedToken[];
  signAgainAt: Date;
  /** In a registry without ETags: a replica is uploading the list until then. */
  uploadingUntil?: Date;
  /** Its owner serves it straight from `bytes`, and no registry has a copy. */
  selfHosted?: true;
}

export interface SignedToken {
  hash: string;
  iat: number;
  kid: string;
  keyHash: string;
  revision: number;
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
  /** Those that it took later, perhaps from other lists. It only grows, and only beside `statusEntries`. */
  furtherEntries?: ListEntries[];
  /** The verification methods that signed what was given out. Records of commit 3dcc6f4 do not say. */
  signedWith?: string[];
  unpublished?: {
    id: string;
    status: Status;
    since: Date;
    /** The lists that show it already, if there are several. */
    done?: string[];
    /** Until then, it causes no upload by itself. */
    waitsUntil?: Date;
  };
}

/** All of a record's entries, with one item for each list. */
export function entriesOf({
  statusEntries,
  furtherEntries = [],
}: Pick<WithStatus, 'statusEntries' | 'furtherEntries'>): ListEntries[] {
  const byList = new Map<string, ListEntries>();
  for (const entries of statusEntries ? [statusEntries, ...furtherEntries] : []) {
    const earlier = byList.get(entries.listId);
    if (earlier) earlier.indexes.push(...entries.indexes);
    else byList.set(entries.listId, { ...entries, indexes: [...entries.indexes] });
  }
  return [...byList.values()];
}

/** The `signAgainAt` of a self-hosted list, which is signed when it is read. */
export const NEVER = new Date('9999-01-01');

/** The fields to set. A change that replaces an unpublished one keeps its age. */
export function statusChange(status: Status, record?: WithStatus): Required<Pick<WithStatus, 'unpublished'>> {
  return { unpublished: { id: randomUUID(), status, since: record?.unpublished?.since ?? new Date() } };
}

export const statusListIn = ({ bits, bytes }: Pick<ListContent, 'bits' | 'bytes'>): StatusList =>
  new StatusList(bits, Buffer.from(bytes.value()));

export async function readContent(contents: Collection<ListContent>, _id: string): Promise<ListContent> {
  const content = await contents.findOne({ _id });
  if (!content) throw new Error(`the content of the status list ${_id} is missing from the database`);
  return content;
}

export const OPEN = { closed: { $exists: false } };

export const UNPUBLISHED = { 'unpublished.since': { $exists: true } };

export const UNPUBLISHED_INDEX: IndexDescription = {
  key: { 'unpublished.since': 1, 'statusEntries.listId': 1 },
  partialFilterExpression: UNPUBLISHED,
};

/** Entries of such a list may be in use though it does not know, so it must never hand out another. */
export const NOT_CLOSED_FOR_GOOD: Filter<List> = { closed: { $nin: ['restored', 'revoked'] } };
