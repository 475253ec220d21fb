import type { JsonObject } from '@svc-trust/encoding';
import type { Warnings } from '@svc-trust/validation';
import type { ConfigurationInFile, ProofTypeInFile } from './metadata-file';
import { noteUnused } from './review-members';

/** For each property of a key, the levels of which its attestation must name one. */
export type KeyDemands = NonNullable<ProofTypeInFile['key_attestations_required']>;

export interface ProofType {
  algorithms: readonly string[];
  /** Present if keys must be attested. */
  keyDemands: KeyDemands | undefined;
  published: JsonObject;
}

export type ProofTypes = Partial<Record<'jwt' | 'attestation', ProofType>>;

export function readProofTypes(
  { jwt, attestation, ...others }: ConfigurationInFile['proof_types_supported'] = {},
  supported: readonly string[],
  warnings: Warnings,
): ProofTypes {
  const types = {
    ...((jwt ?? !attestation) && { jwt: readProofType(jwt ?? {}, supported, warnings.at('jwt')) }),
    ...(attestation && { attestation: readProofType(attestation, supported, warnings.at('attestation')) }),
  };
  for (const name of Object.keys(others))
    warnings
      .at(name)
      .add(`this proof type is not supported, so wallets are shown only ${Object.keys(types).join(' and ')}`);
  if (jwt && attestation && !jwt.key_attestations_required)
    warnings.at('jwt').add('it has no key_attestations_required, so a wallet can do without attestation');
  return types;
}

function readProofType(given: ProofTypeInFile, supported: readonly string[], warnings: Warnings): ProofType {
  const {
    proof_signing_alg_values_supported: named,
    key_attestations_required: keyDemands,
    ...others
  } = given;
  noteUnused(others, warnings);
  const algorithms = warnings
    .at('proof_signing_alg_values_supported')
    .keepSupported(named, supported, ['ES256']);
  return { algorithms, keyDemands, published: { ...given, proof_signing_alg_values_supported: algorithms } };
}
