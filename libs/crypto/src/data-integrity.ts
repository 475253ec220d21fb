import { createHash, type KeyObject } from 'node:crypto';
import { FormatError, type JsonObject, messageOf, quote } from '@svc-trust/encoding';
import canonicalize from 'canonicalize';
import { verifyAs } from './algorithms';
import { decodeMultibase, encodeMultibase } from './keys/multikey';
import { algorithmOf } from './keys/public-key';
import type { Signer } from './signers/signer';

const CRYPTOSUITES = { EdDSA: 'eddsa-jcs-2022', ES256: 'ecdsa-jcs-2019' } as const;

/** RFC 8785. */
export function canonicalJson(value: unknown): string {
  try {
    return canonicalize(value) ?? 'null';
  } catch (error) {
    throw new FormatError(`the JSON has no canonical form: ${messageOf(error)}`);
  }
}

function signedBytes(options: JsonObject, document: JsonObject): Buffer {
  return Buffer.concat(
    [options, document].map((part) => createHash('sha256').update(canonicalJson(part)).digest()),
  );
}

/** Makes a W3C Data Integrity proof in the JCS cryptosuite of the signer's key. */
export async function createProof(
  document: JsonObject,
  fields: JsonObject,
  signer: Signer,
): Promise<JsonObject> {
  const options = { type: 'DataIntegrityProof', cryptosuite: CRYPTOSUITES[signer.algorithm], ...fields };
  return { ...options, proofValue: encodeMultibase(await signer.sign(signedBytes(options, document))) };
}

export function isProofValid(document: JsonObject, proof: JsonObject, key: KeyObject): boolean {
  const { proofValue, ...options } = proof;
  const cryptosuite = CRYPTOSUITES[algorithmOf(key)];
  if (options.type !== 'DataIntegrityProof' || options.cryptosuite !== cryptosuite) {
    throw new FormatError(
      `the proof must be a DataIntegrityProof of ${cryptosuite}, not ${quote(options.type)} of ${quote(options.cryptosuite)}`,
    );
  }
  return verifyAs(
    algorithmOf(key),
    key,
    signedBytes(options, document),
    decodeMultibase(proofValue, 'proofValue'),
  );
}
