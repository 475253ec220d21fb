import type { Certificate } from '@svc-trust/crypto';
import type { Rule } from '@svc-trust/settings';
import { openCollection, type StoredDocument } from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';

/** What the wallet-facing service is set up for. It writes this, so that the management service needs no copy of those settings. */
export interface Capabilities extends StoredDocument {
  /** Its certificate, if it has one. */
  x5c?: string[];
  trustedLists: { name: string; url?: string }[];
}

export interface IdentitySettings {
  VERIFIER_DID: string | undefined;
  X509_CERTIFICATE_CHAIN: readonly Certificate[] | undefined;
}

/** The names under which a verifier's two services know each other. Their settings give at least one. */
export function namesOf({
  VERIFIER_DID: did,
  X509_CERTIFICATE_CHAIN: chain,
}: IdentitySettings): [string, ...string[]] {
  const names = [did, chain?.[0] && `x509_hash:${chain[0].hash}`];
  return names.filter((name) => name !== undefined) as [string, ...string[]];
}

export const identityRule: Rule<IdentitySettings> = (_values, isGiven) =>
  isGiven('VERIFIER_DID') || isGiven('X509_CERTIFICATE_CHAIN')
    ? []
    : [
        {
          detail: 'VERIFIER_DID: not set',
          remedy: "Give the verifier's DID, its certificate in X509_CERTIFICATE_CHAIN, or both.",
        },
      ];

export function openCapabilities(db: Db): Promise<Collection<Capabilities>> {
  return openCollection(db, 'verifier_capabilities');
}
