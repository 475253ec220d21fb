import { openCollection, type StoredDocument } from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';

export const APIS = ['identifier', 'status'] as const;
export type AuthoringApi = (typeof APIS)[number];

/** Each subscription has an id of its own, so that one which is dropped and taken again revives no old token. */
export type Subscriptions = Partial<Record<AuthoringApi, string>>;

export interface Application extends StoredDocument {
  partnerId: string;
  name: string;
  subscriptions: Subscriptions;
  customerKey: string;
  customerSecretHash: string;
  createdAt: Date;
}

export function openApplications(db: Db): Promise<Collection<Application>> {
  return openCollection(db, 'registry_applications', [
    { key: { customerKey: 1 }, unique: true },
    { key: { partnerId: 1, createdAt: -1, _id: 1 } },
  ]);
}
