import { type KeyObject, X509Certificate } from 'node:crypto';
import { exportPublicJwk, importPublicJwk, parseJwt, type PublicJwk } from '@svc-trust/crypto';
import { type KeyDid, readKeyDid } from '@svc-trust/did';
import { FormatError, isObject, isStringArray, type JsonObject, quote } from '@svc-trust/encoding';
import { ApiError } from '@svc-trust/http';
import { checkPossession } from '../grants/possession';
import type { Issuer } from '../issuer';
import type { CredentialType } from '../metadata/credential-type';
import type { Order } from '../offers/store';
import { failAs } from '../wallet-errors';

/** Verifies a request's key proofs (OpenID4VCI appendix F.1), uses up their nonce, and returns the keys. */
export async function provenKeys(
  issuer: Issuer,
  body: JsonObject,
  type: CredentialType,
): Promise<Pick<Order, 'holderKeys' | 'holderKids'>> {
  const proofs = await failAs('invalid_proof', () => {
    const read = tokensOf(body, issuer.identity.metadata.batchSize).map((token, index) =>
      readProof(issuer, token, `proofs.jwt[${index}]`, type),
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
  return { holderKeys: proofs.map(({ key }) => key), holderKids: proofs.map(({ kid }) => kid) };
}

function tokensOf({ proofs, proof }: JsonObject, batchSize: number): string[] {
  // Drafts of the standard had a single `proof`.
  const tokens = isObject(proofs) ? proofs.jwt : isObject(proof) && [proof.jwt];
  if (!isStringArray(tokens) || tokens.length === 0) {
    const others = isObject(proofs) && tokens === undefined ? Object.keys(proofs) : [];
    const hint = others.length > 0 ? `; the proof type ${quote(others[0])} is not supported` : '';
    throw new FormatError(`proofs.jwt: must be an array of key proofs${hint}`);
  }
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
  { settings, identity }: Issuer,
  token: string,
  what: string,
  { proofAlgorithms: algorithms, bindingMethods }: CredentialType,
): { key: PublicJwk; kid: string | null; nonce: string } {
  const jwt = parseJwt(token, what);
  const { key, keyDid } = keyIn(jwt.header, `the header of ${what}`);
  checkPossession(jwt, key, {
    what,
    typ: 'openid4vci-proof+jwt',
    algorithms,
    clockSkewSec: settings.CLOCK_SKEW_SEC,
  });
  const { aud, nonce } = jwt.payload;
  if (![aud].flat().some((audience) => audience === identity.url || audience === `${identity.url}/`)) {
    throw new FormatError(`${what} has aud ${quote(aud)}, not the credential_issuer ${quote(identity.url)}`);
  }
  if (typeof nonce !== 'string') throw new FormatError(`${what} has no nonce; get one at the nonce endpoint`);
  const kid = keyDid && bindingMethods.includes(keyDid.method) ? keyDid.kid : null;
  return { key: exportPublicJwk(key), kid, nonce };
}

/** A proof names its key by `jwk`, `kid` or `x5c`. */
function keyIn({ jwk, kid, x5c }: JsonObject, what: string): { key: KeyObject; keyDid?: KeyDid } {
  if (jwk !== undefined && jwk !== null) return { key: importPublicJwk(jwk, `the jwk in ${what}`) };
  if (x5c !== undefined)
    return { key: importPublicJwk(certifiedJwk(x5c, what), `the key of the x5c in ${what}`) };
  const keyDid = typeof kid === 'string' ? readKeyDid(kid) : undefined;
  if (keyDid) return { key: keyDid.key, keyDid };
  throw new FormatError(`${what} has no jwk or x5c, and its kid ${quote(kid)} is no did:jwk or did:key`);
}

/** The certificate only carries the key here. Nothing that it says is trusted. */
function certifiedJwk(x5c: unknown, what: string): unknown {
  try {
    const [leaf = ''] = isStringArray(x5c) ? x5c : [];
    return new X509Certificate(Buffer.from(leaf, 'base64')).publicKey.export({ format: 'jwk' });
  } catch {
    throw new FormatError(`the x5c in ${what} does not start with a certificate in base64`);
  }
}
