import {
  decodeBase64urlJson,
  exportPublicJwk,
  FormatError,
  importPublicJwk,
  isObject,
  isStringArray,
  type JsonObject,
  parseJwt,
  type PublicJwk,
  quote,
} from '@svc-trust/crypto';
import { ApiError } from '@svc-trust/runtime';
import type { Issuer } from '../issuer';
import type { CredentialConfiguration } from '../metadata/metadata-file';
import { checkPossession } from '../tokens/possession';
import { failAs } from '../wallet-errors';

/** Verifies a request's key proofs (OpenID4VCI appendix F.1), uses up their nonce, and returns the keys. */
export async function provenKeys(
  issuer: Issuer,
  body: JsonObject,
  configuration: CredentialConfiguration,
): Promise<PublicJwk[]> {
  const proofs = await failAs('invalid_proof', () => {
    const read = tokensOf(body, issuer.metadata.batchSize).map((token, index) =>
      readProof(issuer, token, `proofs.jwt[${index}]`, configuration),
    );
    if (new Set(read.map(({ key }) => key.x)).size < read.length) {
      throw new FormatError('proofs.jwt: each proof of a batch needs a key of its own');
    }
    return read;
  });
  // The proofs of a batch may share one nonce.
  const nonces = [...new Set(proofs.map(({ nonce }) => nonce))];
  const fresh = await Promise.all(nonces.map((nonce) => issuer.nonces.use('proof', nonce)));
  if (fresh.includes(false)) {
    throw new ApiError(
      400,
      'invalid_nonce',
      "the proof's nonce is unknown, used or expired; get a new one at the nonce endpoint",
    );
  }
  return proofs.map(({ key }) => key);
}

function tokensOf({ proofs, proof }: JsonObject, batchSize: number): string[] {
  // Drafts of the standard had a single `proof`.
  const tokens = isObject(proofs) ? proofs.jwt : isObject(proof) && [proof.jwt];
  if (!isStringArray(tokens) || tokens.length === 0)
    throw new FormatError('proofs.jwt: must be an array of key proofs');
  if (tokens.length > batchSize) {
    throw new ApiError(
      400,
      'invalid_credential_request',
      `proofs.jwt: exceeds the limit (batch_size) of ${batchSize} proofs`,
    );
  }
  return tokens;
}

function readProof(
  { settings }: Issuer,
  token: string,
  what: string,
  configuration: CredentialConfiguration,
): { key: PublicJwk; nonce: string } {
  const jwt = parseJwt(token, what);
  const key = importPublicJwk(jwkOf(jwt.header), `the jwk in the header of ${what}`);
  const algorithms = configuration.proof_types_supported.jwt.proof_signing_alg_values_supported;
  checkPossession(jwt, key, {
    what,
    typ: 'openid4vci-proof+jwt',
    algorithms,
    clockSkewSec: settings.CLOCK_SKEW_SEC,
  });
  const { aud, nonce } = jwt.payload;
  if (
    ![aud]
      .flat()
      .some((audience) => audience === settings.EXTERNAL_URL || audience === `${settings.EXTERNAL_URL}/`)
  ) {
    throw new FormatError(
      `${what} has aud ${quote(aud)}, not the credential_issuer ${quote(settings.EXTERNAL_URL)}`,
    );
  }
  if (typeof nonce !== 'string') throw new FormatError(`${what} has no nonce; get one at the nonce endpoint`);
  return { key: exportPublicJwk(key), nonce };
}

function jwkOf({ jwk, kid }: JsonObject): unknown {
  const encoded =
    jwk === undefined && typeof kid === 'string' ? /^did:jwk:([\w-]+)(#0)?$/.exec(kid)?.[1] : undefined;
  return encoded === undefined ? jwk : decodeBase64urlJson(encoded, 'the did:jwk');
}
