import { MDOC_FORMAT } from '@svc-trust/credentials';
import type { Config } from '../config';
import type { ConfigurationInFile } from './metadata-file';

/** The settings without which the issuer could not issue a type as it is described, each with the reason. */
export function settingsNeededBy({
  format,
  issuance: { signer, renewable } = {},
  proof_types_supported: proofs,
}: ConfigurationInFile): [name: keyof Config, reason: string][] {
  const needs: [condition: unknown, name: keyof Config, reason: string][] = [
    [signer === 'did', 'ISSUER_ID', 'its signer is did'],
    [signer === 'x509' || format === MDOC_FORMAT, 'X509_CERTIFICATE_CHAIN', 'a certificate signs it'],
    [renewable, 'CLAIMS_CALLBACK_URL', 'it is renewable'],
    [
      proofs?.attestation ?? proofs?.jwt?.key_attestations_required,
      'KEY_ATTESTERS_FILE',
      'it asks for key attestation',
    ],
  ];
  return needs.filter(([condition]) => condition).map(([, name, reason]) => [name, reason]);
}
