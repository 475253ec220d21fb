import type { Encrypted } from '@svc-trust/crypto';
import { notFound, pathId } from '@svc-trust/http';
import { type EncryptedField, openCollection, type StoredDocument } from '@svc-trust/stores';
import type { Request } from 'express';
import type { Collection, Db } from 'mongodb';
import type { AuthoringApi } from '../applications/store';

export interface Partner extends StoredDocument {
  /** Encrypted, because a partner may be a natural person. */
  profile: Encrypted<{ name: string; contact_email: string }>;
  /** How much of each quota is used. */
  entryCounts: Record<AuthoringApi, number>;
  createdAt: Date;
}

export const placeOf = (id: string): string => `partner ${id} profile`;
export const ENCRYPTED_PROFILE: EncryptedField = {
  collection: 'registry_partners',
  path: 'profile',
  placeOf,
};

export function openPartners(db: Db): Promise<Collection<Partner>> {
  return openCollection(db, 'registry_partners', [{ key: { createdAt: -1, _id: 1 } }]);
}

export async function partnerInPath(partners: Collection<Partner>, req: Request): Promise<Partner> {
  const _id = pathId(req, 'partner');
  const partner = await partners.findOne({ _id });
  if (!partner) throw notFound('partner', _id);
  return partner;
}
