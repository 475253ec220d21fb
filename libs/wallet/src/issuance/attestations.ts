// What a wallet's provider says about the wallet and its keys. The test wallet holds the provider's key itself.
import type { KeyObject } from 'node:crypto';
import { type AnySigner, epochSeconds, exportPublicJwk, keyHeader, signJwt } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';

export const CLIENT_ID = 'svc-trust-wallet';

const VALIDITY_SEC = 300;

export interface Attester {
  by: AnySigner;
  /** They are added to each attestation, such as a `status`. */
  claims?: JsonObject;
}

function attest(typ: string, claims: JsonObject, { by, claims: more }: Attester): Promise<string> {
  const iat = epochSeconds(new Date());
  return signJwt({ typ, ...keyHeader(by) }, { iat, exp: iat + VALIDITY_SEC, ...claims, ...more }, by.signer);
}

export const attestWallet = (key: KeyObject, attester: Attester): Promise<string> =>
  attest('oauth-client-attestation+jwt', { sub: CLIENT_ID, cnf: { jwk: exportPublicJwk(key) } }, attester);

/** `claims` has the nonce, and how well the keys are said to be protected. */
export const attestKeys = (
  keys: readonly KeyObject[],
  claims: JsonObject,
  attester: Attester,
): Promise<string> =>
  attest('key-attestation+jwt', { attested_keys: keys.map(exportPublicJwk), ...claims }, attester);
