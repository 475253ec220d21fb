import { didFileUrl, type LogState } from '@svc-trust/did';
import { openCollection } from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';
import { type Entry, ENTRY_INDEXES, etagIndex } from '../entries/entry';

export interface IdentifierEntry extends Entry {
  did?: string;
  versionId?: string;
  deactivated?: boolean;
  /** The LogState of the stored log, as JSON: a document's member names are not all fit for MongoDB. */
  verified?: string;
}

export const IDENTIFIERS = 'registry_identifiers';

export function openIdentifiers(db: Db): Promise<Collection<IdentifierEntry>> {
  return openCollection(db, IDENTIFIERS, [
    ...ENTRY_INDEXES,
    { key: etagIndex('witnessFile') },
    { key: { did: 1 }, sparse: true },
  ]);
}

export function logStateOf({ verified }: IdentifierEntry): LogState | undefined {
  return verified === undefined ? undefined : (JSON.parse(verified) as LogState);
}

export const identifierUrl = (registryUrl: string, id: string): string => `${registryUrl}/api/v1/did/${id}`;

/** The host and path under which the newest DID was published. */
export async function hostInStoredDids(db: Db): Promise<string | undefined> {
  const newest = { sort: { $natural: -1 as const }, projection: { did: 1 } };
  const { did } =
    (await db.collection<IdentifierEntry>(IDENTIFIERS).findOne({ did: { $exists: true } }, newest)) ?? {};
  return did && /^https?:\/\/(.*)\/api\/v1\/did\//.exec(didFileUrl(did, 'did.jsonl'))?.[1];
}
