import { randomInt } from 'node:crypto';
import { issueSdJwt, joinSdJwt, Status, StatusList, type StatusEntry } from '@svc-trust/credentials';
import {
  createKeySigner,
  type DidSigner,
  epochSeconds,
  exportPublicJwk,
  generatePrivateKey,
  sha256,
  type Signer,
  signJwt,
} from '@svc-trust/crypto';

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
  token: string;
  holder: Signer;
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

export async function mint(issuer: DidSigner, entry: StatusEntry | undefined): Promise<Held> {
  const [holder, now] = [newSigner(), epochSeconds(new Date())];
  const plain = {
    iss: issuer.did,
    vct: VCT,
    iat: now,
    exp: now + 86_400,
    cnf: { jwk: exportPublicJwk(holder.publicKey) },
    status: entry && { status_list: entry },
  };
  const [jwt = '', ...disclosures] = (
    await issueSdJwt({ typ: 'dc+sd-jwt', plain, disclosable: CLAIMS }, issuer)
  ).split('~');
  return { token: joinSdJwt(jwt, disclosures.slice(0, DISCLOSED.length)), holder };
}

export async function bind({ token, holder }: Held, aud: string, nonce: string): Promise<string> {
  const claims = { iat: epochSeconds(new Date()), aud, nonce, sd_hash: sha256(token) };
  return token + (await signJwt({ typ: 'kb+jwt' }, claims, holder));
}
