import { openCollection, type StoredDocument } from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';

/** A type that was made by the API. Its `_id` is the type's id. */
export interface StoredType extends StoredDocument {
  version: string;
  bytes: number;
  createdAt: Date;
  /** It is removed once it has no open offer. */
  deletedAt?: Date;
}

/** What a type once was. It is kept for good, because offers and credentials point to it. Its `_id` is a hash. */
export interface StoredVersion extends StoredDocument {
  typeId: string;
  /** As JSON text, because a schema has member names that MongoDB reads as operators. */
  configuration: string;
  documentKeys: string[];
  /** When it last became the type's current version. */
  currentSince: Date;
}

export interface TypeStore {
  types: Collection<StoredType>;
  versions: Collection<StoredVersion>;
}

export async function openTypeStore(db: Db): Promise<TypeStore> {
  return {
    types: await openCollection(db, 'issuer_credential_types', [{ key: { createdAt: 1, _id: 1 } }]),
    versions: await openCollection(db, 'issuer_credential_type_versions', [
      { key: { documentKeys: 1, currentSince: -1 } },
    ]),
  };
}
