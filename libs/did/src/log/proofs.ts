import {
  algorithmOf,
  canonicalJson,
  createProof,
  decodeMultikey,
  encodeEd25519Multikey,
  isProofValid,
  type Signer,
} from '@svc-trust/crypto';
import { FormatError, type JsonObject, quote } from '@svc-trust/encoding';
import { type LogEntry, TDW } from './entry';
import { DidLogError, underRule } from './errors';

// Each proof hashes the whole entry, so their number is bounded to keep a log's cost linear.
const MAX_PROOFS = 16;

/** The multikey of a proof's `did:key:<key>#<key>`. */
export function signingKeyOf({ verificationMethod }: JsonObject): string | undefined {
  return typeof verificationMethod === 'string'
    ? /^did:key:(\w+)#\1$/.exec(verificationMethod)?.[1]
    : undefined;
}

export function isSignedWith(multikey: string, signed: JsonObject, proof: JsonObject): boolean {
  const key = decodeMultikey(multikey, 'the signing key');
  if (algorithmOf(key) !== 'EdDSA') throw new FormatError(`the key ${multikey} is not an Ed25519 key`);
  return isProofValid(signed, proof, key);
}

export function signWithDidKey(signed: JsonObject, fields: JsonObject, signer: Signer): Promise<JsonObject> {
  const key = encodeEd25519Multikey(signer.publicKey);
  const { created, ...rest } = fields;
  return createProof(signed, { created, verificationMethod: `did:key:${key}#${key}`, ...rest }, signer);
}

export function checkProofs(entry: LogEntry, document: JsonObject, authorizedKeys: readonly string[]): void {
  const { number, proofs } = entry;
  if (proofs.length === 0) throw new DidLogError(number, 'no-proof', 'the entry has no proof');
  if (new Set(proofs.map(canonicalJson)).size !== proofs.length || proofs.length > MAX_PROOFS) {
    throw new DidLogError(number, 'format', `an entry has at most ${MAX_PROOFS} proofs, all different`);
  }
  for (const proof of proofs) {
    const key = signingKeyOf(proof);
    if (key === undefined || !authorizedKeys.includes(key)) {
      const reason = `it is signed by ${quote(proof.verificationMethod)}, which is not an update key in force`;
      throw new DidLogError(number, 'unauthorized-key', reason);
    }
    underRule(number, 'signature', () => checkProof(entry, document, proof, key));
  }
}

function checkProof(entry: LogEntry, document: JsonObject, proof: JsonObject, key: string): void {
  const purposes = entry.method === TDW ? ['authentication', 'assertionMethod'] : ['assertionMethod'];
  if (!purposes.some((purpose) => purpose === proof.proofPurpose)) {
    throw new FormatError(`proofPurpose must be ${purposes.join(' or ')}, not ${quote(proof.proofPurpose)}`);
  }
  // 0.3 signs the document alone; only the challenge ties the parameters and the time to the signature.
  if (entry.method === TDW && proof.challenge !== entry.versionId) {
    throw new FormatError(`the proof's challenge ${quote(proof.challenge)} is not the entry's versionId`);
  }
  if (!isSignedWith(key, Array.isArray(entry.body) ? document : entry.body, proof)) {
    throw new FormatError(`the signature of ${key} does not match the entry`);
  }
}
