import { randomInt } from 'node:crypto';
import { Status, StatusList } from '@svc-trust/credentials';
import { createKeySigner, generatePrivateKey, type Signer } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import type { AuthorizationRequest } from '@svc-trust/wallet';

export const VCT = 'demo-id-v1';
export const LIST_SIZE = 100_000;
export const [REVOKED_INDEX, VALID_INDEX] = [0, 1];

export const CLAIMS = {
  given_name: 'Sample',
  family_name: 'Holder',
  birth_date: '1990-04-12',
  birth_place: 'Lucerne',
  nationality: 'CH',
  document_number: 'S0001234',
  issuing_authority: 'Demo Office',
  height: 172,
  age_over_18: true,
  age_over_65: false,
};
export const DISCLOSED = Object.keys(CLAIMS).slice(0, 3);

/** A credential with its three disclosures, ready for key binding. */
export interface Held {
  holder: Signer;
  present(holder: Signer, request: AuthorizationRequest): Promise<string>;
}

/** Credentials of one format from one issuer, and how to ask for them. */
export interface Credentials {
  /** The fields of a verification that trust their issuer. */
  trust: JsonObject;
  /** A DCQL credential query, less its id. */
  query: JsonObject;
  statusListUrl: string | undefined;
  mint(fault?: 'forged' | 'revoked'): Promise<Held>;
}

export const newSigner = (): Signer => createKeySigner(generatePrivateKey('ES256'));

/** A list in which this share of the entries, at random places, is revoked. */
export function listWith(revokedShare: number): StatusList {
  const list = StatusList.empty(2, LIST_SIZE);
  list.set(REVOKED_INDEX, Status.revoked);
  for (let index = VALID_INDEX + 1; index < LIST_SIZE; index++)
    if (randomInt(1_000_000) < revokedShare * 1_000_000) list.set(index, Status.revoked);
  return list;
}
