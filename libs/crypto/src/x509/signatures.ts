import { FormatError } from '@svc-trust/encoding';
import { type AlgorithmIdentifier, RSASSAPSSParams } from 'pkijs';

export const RSA_PSS = '1.2.840.113549.1.1.10';

/** The signature algorithms that count on a certificate or a CRL, by OID, with their digests. SHA-1 is not here. */
export const ACCEPTED_SIGNATURE_ALGORITHMS = new Map<string, string | null>([
  ['1.2.840.10045.4.3.2', 'sha256'],
  ['1.2.840.10045.4.3.3', 'sha384'],
  ['1.2.840.10045.4.3.4', 'sha512'],
  ['1.2.840.113549.1.1.11', 'sha256'],
  ['1.2.840.113549.1.1.12', 'sha384'],
  ['1.2.840.113549.1.1.13', 'sha512'],
  // Its digest is in its parameters.
  [RSA_PSS, null],
  ['1.3.101.112', null],
]);

const SHA2 = /^2\.16\.840\.1\.101\.3\.4\.2\.[123]$/;

/** The OID. For RSA-PSS with a weak digest, it is that of the digest. */
export function signatureAlgorithmOf({ algorithmId, algorithmParams }: AlgorithmIdentifier): string {
  if (algorithmId !== RSA_PSS) return algorithmId;
  try {
    const digest = new RSASSAPSSParams({ schema: algorithmParams as unknown }).hashAlgorithm.algorithmId;
    return SHA2.test(digest) ? RSA_PSS : digest;
  } catch {
    throw new FormatError('the parameters of its signature cannot be read');
  }
}
