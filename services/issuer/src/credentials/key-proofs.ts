import { type KeyObject, X509Certificate } from 'node:crypto';
import { exportPublicJwk, importPublicJwk, parseJwt, type PublicJwk } from '@svc-trust/crypto';
import { type KeyDid, readKeyDid } from '@svc-trust/did';
import { FormatError, isArray, isObject, isStringArray, type JsonObject, quote } from '@svc-trust/encoding';
import { ApiError } from '@svc-trust/http';
import { attests, type KeyAttestation, verifyKeyAttestation } from '../attestations/key-attestation';
import { checkAudience, checkPossession } from '../grants/possession';
import type { Issuer } from '../issuer';
import type { CredentialType } from '../metadata/credential-type';
import type { ProofType } from '../metadata/proof-types';
import type { Order } from '../offers/store';
import { failAs } from '../wallet-errors';
import type { WalletCall } from './wallet-call';

interface ProvenKey {
  key: PublicJwk;
  kid: string | null;
  nonce: string;
}

/** Verifies a request's proofs (OpenID4VCI appendix F), and returns the keys and the nonces that are still to check. */
export function provenKeys(
  issuer: Issuer,
  body: JsonObject,
  type: CredentialType,
  call: WalletCall,
): Promise<Pick<Order, 'holderKeys' | 'holderKids'> & { nonces: string[] }> {
  return failAs('invalid_proof', async () => {
    const { jwt, attestation } = type.proofTypes;
    const { proofs } = body;
    const hasAttestation = isObject(proofs) && proofs.attestation !== undefined;
    let proven: ProvenKey[];
    if (attestation && hasAttestation) proven = await keysOfAttestation(issuer, proofs, attestation, call);
    else if (jwt) proven = await keysOfJwts(issuer, body, type, jwt, call);
    else throw new FormatError('proofs.attestation: is required; this credential takes no other proof type');
    if (new Set(proven.map(({ key }) => key.x)).size < proven.length)
      throw new FormatError(
        `proofs.${hasAttestation ? 'attestation' : 'jwt'}: each proof of a batch needs a key of its own`,
      );
    return {
      holderKeys: proven.map(({ key }) => key),
      holderKids: proven.map(({ kid }) => kid),
      // The proofs of a batch may share one nonce.
      nonces: [...new Set(proven.map(({ nonce }) => nonce))],
    };
  });
}

export async function checkNonces(
  nonces: string[],
  isFresh: (nonce: string) => Promise<boolean>,
): Promise<void> {
  if ((await Promise.all(nonces.map(isFresh))).includes(false)) {
    throw new ApiError(
      400,
      'invalid_nonce',
      "the proof's nonce is unknown, used or expired; get a new one at the nonce endpoint",
    );
  }
}

function keysIn({ keys, nonce }: KeyAttestation, what: string): ProvenKey[] {
  if (typeof nonce !== 'string') throw new FormatError(`${what} has no nonce; get one at the nonce endpoint`);
  return keys.map((key) => ({ key, kid: null, nonce }));
}

async function keysOfAttestation(
  issuer: Issuer,
  { attestation: tokens, jwt }: JsonObject,
  proofType: ProofType,
  call: WalletCall,
): Promise<ProvenKey[]> {
  if (jwt !== undefined) throw new FormatError('proofs: must have one proof type, not two');
  if (!isStringArray(tokens) || tokens.length !== 1)
    throw new FormatError('proofs.attestation: must be an array of exactly one key attestation');
  const what = 'proofs.attestation[0]';
  return keysIn(await verifyKeyAttestation(issuer, tokens[0], { what, proofType }, call), what);
}

async function keysOfJwts(
  issuer: Issuer,
  body: JsonObject,
  type: CredentialType,
  proofType: ProofType,
  call: WalletCall,
): Promise<ProvenKey[]> {
  const { metadata, profile } = issuer.identity;
  const { batchSize } = metadata;
  const proofs = tokensOf(body, batchSize).map((token, index) =>
    readProof(issuer, token, `proofs.jwt[${index}]`, type, proofType),
  );
  if (!proofType.keyDemands) return proofs;
  // Several proofs may bring the same attestation.
  const attested = new Map<string, ProvenKey>();
  const attestations = new Map<unknown, KeyAttestation>();
  for (const [index, { key, nonce, keyAttestation: token }] of proofs.entries()) {
    const what = `the key_attestation of proofs.jwt[${index}]`;
    const attestation =
      attestations.get(token) ?? (await verifyKeyAttestation(issuer, token, { what, proofType }, call));
    attestations.set(token, attestation);
    if (!attestation.hasEnd) throw new FormatError(`${what} has no exp`);
    if (!profile.attestsKeysAhead) {
      for (const proven of keysIn(attestation, what)) attested.set(proven.key.x, proven);
      if (attestation.nonce !== nonce) throw new FormatError(`${what} has another nonce than the proof`);
    }
    if (!attests(attestation, key))
      throw new FormatError(`${what} does not attest the key that signed the proof`);
  }
  // Each attested key gets a credential. But an attestation without a nonce shows nothing of who holds its keys now.
  return profile.attestsKeysAhead ? proofs : [...attested.values()].slice(0, batchSize);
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
  { bindingMethods }: CredentialType,
  { algorithms }: ProofType,
): ProvenKey & { keyAttestation: unknown } {
  const jwt = parseJwt(token, what);
  const { key, keyDid } = keyIn(jwt.header, `the header of ${what}`);
  checkPossession(jwt, key, {
    what,
    typ: 'openid4vci-proof+jwt',
    algorithms,
    clockSkewSec: settings.CLOCK_SKEW_SEC,
  });
  checkAudience(jwt, identity.url, what);
  const { nonce } = jwt.payload;
  if (typeof nonce !== 'string') throw new FormatError(`${what} has no nonce; get one at the nonce endpoint`);
  const kid = keyDid && bindingMethods.includes(keyDid.method) ? keyDid.kid : null;
  return { key: exportPublicJwk(key), kid, nonce, keyAttestation: jwt.header.key_attestation };
}

/** A proof names its key by `jwk`, `kid` or `x5c`. */
function keyIn(
  { jwk, kid, x5c, key_attestation: attestation }: JsonObject,
  what: string,
): { key: KeyObject; keyDid?: KeyDid } {
  if (jwk !== undefined && jwk !== null) return { key: importPublicJwk(jwk, `the jwk in ${what}`) };
  if (x5c !== undefined)
    return { key: importPublicJwk(certifiedJwk(x5c, what), `the key of the x5c in ${what}`) };
  const keyDid = typeof kid === 'string' ? readKeyDid(kid) : undefined;
  if (keyDid) return { key: keyDid.key, keyDid };
  if (typeof attestation === 'string')
    return { key: importPublicJwk(attestedJwk(attestation, kid, what), `the key that ${what} names`) };
  throw new FormatError(`${what} has no jwk or x5c, and its kid ${quote(kid)} is no did:jwk or did:key`);
}

/** Wallets name an attested key by its kid or by its index, and the first by nothing. */
function attestedJwk(attestation: string, kid: unknown, what: string): unknown {
  const { attested_keys: given } = parseJwt(attestation, `the key_attestation in ${what}`).payload;
  const keys = isArray(given) ? given : [];
  const index = typeof kid === 'object' && kid !== null ? NaN : Number(kid ?? 0);
  return keys.find((jwk) => isObject(jwk) && jwk.kid === kid) ?? keys[index];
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
