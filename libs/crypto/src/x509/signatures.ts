export const RSA_PSS = '1.2.840.113549.1.1.10';

/** The signature algorithms that count on a certificate or a CRL, by OID, with their digests. SHA-1 is not here. */
export const SOUND_SIGNATURES = new Map<string, string | null>([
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
