import { notFound, pathId, memoryBudgetOf } from '@svc-trust/http';
import type { BoundedLookup, StoredDocument } from '@svc-trust/stores';
import type { Request } from 'express';
import type { Collection, Filter, IndexDescription } from 'mongodb';
import type { AuthoringApi } from '../applications/store';

export interface PublishedFile {
  content: string;
  etag: string;
}

export type FileField = 'file' | 'witnessFile';

/** A partner's place in the registry: what identifier entries and status list entries have in common. */
export interface Entry extends StoredDocument, Partial<Record<FileField, PublishedFile>> {
  partnerId: string;
  /** Rises with each upload. An upload is written only over the revision that it was checked against. */
  revision: number;
  createdAt: Date;
  updatedAt: Date;
}

/** The entries of one kind. */
export interface Entries<Stored extends Entry> {
  api: AuthoringApi;
  noun: string;
  collection: Collection<Stored>;
  /** With the files. */
  lookUp: BoundedLookup<Stored>;
  quota: { setting: string; limit: number };
}

/** The tag of an entry with nothing uploaded, so that a first upload can be conditional too. */
export const EMPTY_ETAG = '"0"';

/** It answers "which version is there?" without the document being read. */
export const etagIndex = (field: FileField): Record<string, 1> => ({ _id: 1, [`${field}.etag`]: 1 });

export const ENTRY_INDEXES: IndexDescription[] = [
  { key: { partnerId: 1, createdAt: -1, _id: 1 } },
  { key: etagIndex('file') },
];

export const WITHOUT_FILES = { 'file.content': 0, 'witnessFile.content': 0, verified: 0 };

/** Without the files' contents. Another partner's entry is as unknown as one that does not exist. */
export async function entryInPath<Stored extends Entry>(
  { collection, noun }: Entries<Stored>,
  req: Request,
  { partnerId }: { partnerId: string },
): Promise<Stored> {
  const entry = await collection.findOne<Stored>({ _id: pathId(req), partnerId } as Filter<Stored>, {
    projection: WITHOUT_FILES,
  });
  if (!entry) throw notFound(noun, pathId(req));
  return entry;
}

export async function entryWithFiles<Stored extends Entry>(
  { lookUp, noun }: Entries<Stored>,
  id: string,
  req: Request,
): Promise<Stored> {
  const entry = await lookUp(id, memoryBudgetOf(req));
  if (!entry) throw notFound(noun, id);
  return entry;
}
