import { constants, type KeyObject, verify } from 'node:crypto';

/** The algorithms of credentials and key bindings. */
export const SIGNATURE_ALGORITHMS = ['ES256', 'ES384', 'ES512', 'EdDSA', 'RS256', 'PS256'] as const;
export type SignatureAlgorithm = (typeof SIGNATURE_ALGORITHMS)[number];

/** Trusted lists use the longer RSA hashes too. */
export type AnyAlgorithm = SignatureAlgorithm | `${'RS' | 'PS'}${384 | 512}`;

// ISO 18013-5 pairs the brainpool curves with the same hashes. No JWK can hold them, so only a certificate brings one.
const ALGORITHM_OF_CURVE: Partial<Record<string, AnyAlgorithm>> = {
  prime256v1: 'ES256',
  brainpoolP256r1: 'ES256',
  secp384r1: 'ES384',
  brainpoolP320r1: 'ES384',
  brainpoolP384r1: 'ES384',
  secp521r1: 'ES512',
  brainpoolP512r1: 'ES512',
};

const RSA_BITS = { min: 2048, max: 8192 };

/** The algorithms that we verify under a key. There is none for a weak one. */
export function algorithmsFor({
  asymmetricKeyType: type,
  asymmetricKeyDetails: details,
}: KeyObject): AnyAlgorithm[] {
  if (type === 'ed25519') return ['EdDSA'];
  const { namedCurve = '', modulusLength: bits = 0 } = details ?? {};
  if (type === 'rsa' && bits >= RSA_BITS.min && bits <= RSA_BITS.max)
    return ['RS256', 'PS256', 'RS384', 'PS384', 'RS512', 'PS512'];
  const algorithm = ALGORITHM_OF_CURVE[namedCurve];
  return algorithm ? [algorithm] : [];
}

export const USABLE_KEYS = `P-256, P-384, P-521, Ed25519, or RSA of ${RSA_BITS.min} to ${RSA_BITS.max} bits`;

/** For signatures as JOSE and COSE write them. False too if the algorithm is not one for this key. */
export function verifyAs(algorithm: unknown, key: KeyObject, data: Buffer, signature: Buffer): boolean {
  const known = algorithmsFor(key).find((name) => name === algorithm);
  if (!known) return false;
  const padding = known.startsWith('PS') && {
    padding: constants.RSA_PKCS1_PSS_PADDING,
    saltLength: constants.RSA_PSS_SALTLEN_DIGEST,
  };
  const digest = known === 'EdDSA' ? null : `sha${known.slice(2)}`;
  try {
    return verify(digest, data, { key, dsaEncoding: 'ieee-p1363', ...padding }, signature);
  } catch {
    // Node throws for a signature of the wrong length.
    return false;
  }
}
