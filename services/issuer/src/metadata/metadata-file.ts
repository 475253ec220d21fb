// The shape of METADATA_CONFIG_FILE: OpenID4VCI 1.0, and what files written for its drafts have.
import { SD_JWT_VC_FORMATS } from '@svc-trust/credentials';
import { annotatedFields, anyObject, openFields } from '@svc-trust/validation';
import * as z from 'zod';
import { claimDescriptions, display, flag } from './claim-descriptions';

const names = z.array(z.string()).optional();
// YAML and people write a version such as 2 without quotes.
const text = z.union([z.string(), z.number().transform(String)], 'must be a string').optional();

const KEY_ATTESTATION =
  'this issuer cannot check key attestation, and will not issue without what the file demands';

const noKeyAttestation = z.never({ error: KEY_ATTESTATION }).optional();

const proofTypes = openFields({
  jwt: annotatedFields({
    proof_signing_alg_values_supported: names,
    key_attestations_required: noKeyAttestation,
  }).optional(),
}).refine(({ jwt, attestation }) => jwt ?? !attestation, { path: ['attestation'], error: KEY_ATTESTATION });

// A near miss of one of these stops the start. Any other unknown name is a warning.
const SPELL_CHECKED_IN_TYPE = [
  'format',
  'vct',
  'cryptographic_binding_methods_supported',
  'credential_signing_alg_values_supported',
  'proof_types_supported',
  'credential_metadata',
  'claims',
];
const SPELL_CHECKED_IN_FILE = ['display', 'batch_credential_issuance', 'credential_configurations_supported'];

const configuration = annotatedFields(
  {
    format: z.enum(SD_JWT_VC_FORMATS),
    vct: z.string().min(1),
    'vct#integrity': text,
    aka_vcts: z.array(z.string().min(1)).optional(),
    vct_metadata_uri: text,
    'vct_metadata_uri#integrity': text,
    vct_version: text,
    vct_subtype: text,
    vct_subtype_version: text,
    cryptographic_binding_methods_supported: names,
    credential_signing_alg_values_supported: names,
    proof_types_supported: proofTypes.optional(),
    key_attestations_required: noKeyAttestation,
    credential_metadata: annotatedFields({
      display: display.optional(),
      claims: claimDescriptions.optional(),
    }).optional(),
    // Drafts had these here, and not in credential_metadata.
    display: display.optional(),
    claims: claimDescriptions.optional(),
    credential_definition: openFields({ credentialSubject: claimDescriptions.optional() }).optional(),
    order: names,
  },
  [],
  SPELL_CHECKED_IN_TYPE,
);

const encryption = annotatedFields({
  encryption_required: flag.optional(),
  alg_values_supported: names,
  enc_values_supported: names,
  zip_values_supported: names,
}).optional();

export const metadataFile = annotatedFields(
  {
    display: display.optional(),
    authorization_servers: names,
    batch_credential_issuance: annotatedFields({ batch_size: z.int().min(2) }).optional(),
    credential_request_encryption: encryption,
    credential_response_encryption: encryption,
    credential_configurations_supported: anyObject
      .refine(
        (configurations) => Object.keys(configurations).length > 0,
        'needs at least one credential type',
      )
      .pipe(z.record(z.string(), configuration)),
  },
  [],
  SPELL_CHECKED_IN_FILE,
);

export type MetadataFile = z.infer<typeof metadataFile>;
export type ConfigurationInFile = z.infer<typeof configuration>;
export type EncryptionInFile = z.infer<typeof encryption>;
