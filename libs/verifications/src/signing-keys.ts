import type { PublicJwk } from '@svc-trust/crypto';
import { openCollection, type StoredDocument } from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';

/**
 * The public halves of the keys that the wallet-facing service signs with, under its VERIFIER_DID. It writes them
 * when it starts, so that the management service can refuse a wrong override without holding a private key.
 */
export interface SigningKeys extends StoredDocument {
  kid: string;
  publicKey: PublicJwk;
  ring: { keyId: string; publicKey: PublicJwk }[];
}

export function openSigningKeys(db: Db): Promise<Collection<SigningKeys>> {
  return openCollection(db, 'verifier_signing_keys');
}
