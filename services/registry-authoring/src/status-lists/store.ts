import { openCollection } from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';
import { type Entry, ENTRY_INDEXES } from '../entries/entry';

export interface StatusListEntry extends Entry {
  /** The DID that signed the first upload, and must sign every later one. */
  did?: string;
  iat?: number;
}

export function openStatusLists(db: Db): Promise<Collection<StatusListEntry>> {
  return openCollection(db, 'registry_status_lists', ENTRY_INDEXES);
}

export const statusListUrl = (registryUrl: string, id: string): string =>
  `${registryUrl}/api/v1/statuslist/${id}.jwt`;
