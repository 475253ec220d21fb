import type { Encrypted } from '@svc-trust/crypto';
import type { PersonClaims } from '@svc-trust/openid';
import { type EncryptedField, openCollection, type StoredDocument } from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';

/** What a wallet has asked for, once it is checked. */
export interface AuthorizationRequest {
  clientId: string;
  attestedKey?: string;
  dpopThumbprint?: string;
  redirectUri: string;
  state?: string;
  codeChallenge: string;
  configurationIds: string[];
  hasDetails: boolean;
  /** That of its offer, or the one that its offer is to have. */
  managementId: string;
  isWalletInitiated?: true;
}

/** One sign-in, from the wallet's request to its code. Its `_id` is the hash of its request_uri. */
export interface Authorization extends StoredDocument {
  request: AuthorizationRequest;
  createdAt: Date;
  expiresAt: Date;
  /** Both are set when the person has signed in. */
  codeHash?: string;
  person?: Encrypted<PersonClaims>;
}

const COLLECTION = 'issuer_authorizations';

export const personPlace = (id: string): string => `authorization ${id} person`;

export const ENCRYPTED_IN_AUTHORIZATIONS: EncryptedField = {
  collection: COLLECTION,
  path: 'person',
  placeOf: personPlace,
};

export function openAuthorizations(db: Db): Promise<Collection<Authorization>> {
  return openCollection(db, COLLECTION, [
    { key: { codeHash: 1 }, sparse: true },
    { key: { expiresAt: 1 }, expireAfterSeconds: 0 },
  ]);
}
