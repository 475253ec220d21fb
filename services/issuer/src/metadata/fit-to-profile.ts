// Leaves out of a type what the profile's wallets cannot parse, and says so.
import { MDOC_FORMAT } from '@svc-trust/credentials';
import { isObject } from '@svc-trust/encoding';
import type { Warnings } from '@svc-trust/validation';
import type { Profile } from '../profiles';
import type { Display } from './claim-descriptions';
import type { ConfigurationInFile } from './metadata-file';

export const fitsProfile = ({ format, issuance }: ConfigurationInFile, profile: Profile): boolean =>
  !profile.signsWithOwnDid || (format !== MDOC_FORMAT && issuance?.signer !== 'x509');

export function fitToProfile(
  given: ConfigurationInFile,
  profile: Profile,
  warnings: Warnings,
): ConfigurationInFile {
  if (!profile.needsSwissMetadata) return given;
  const under = `under ISSUER_PROFILE=${profile.name}`;
  const { aka_vcts: otherTypes, scope, proof_types_supported: proofs, ...kept } = given;
  if (given.format !== 'dc+sd-jwt') warnings.at('format').add(`${under}, it is issued as dc+sd-jwt`);
  for (const [name, value] of Object.entries({ aka_vcts: otherTypes, scope }))
    if (value !== undefined) warnings.at(name).add(`it is left out ${under}`);
  const { attestation, ...otherProofs } = proofs ?? {};
  if (attestation)
    warnings.at('proof_types_supported', 'attestation').add(`${under}, keys are attested in a jwt proof`);
  // What was demanded of keys must stay demanded.
  const jwt = proofs?.jwt ?? (attestation && { key_attestations_required: {}, ...attestation });
  reviewLogos(given.credential_metadata?.display ?? given.display, warnings.at('display'));
  return { ...kept, format: 'dc+sd-jwt', proof_types_supported: proofs && { ...otherProofs, jwt } };
}

export function reviewLogos(display: Display | undefined, warnings: Warnings): void {
  for (const [index, { logo }] of display?.entries() ?? []) {
    if (isObject(logo) && !/^data:image\/(png|jpeg);base64,/.test(String(logo.uri)))
      warnings.at(index, 'logo', 'uri').add('the swiyu wallets show only a PNG or JPEG in a data URL');
  }
}
