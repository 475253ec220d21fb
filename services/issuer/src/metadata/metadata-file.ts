// The shape of METADATA_CONFIG_FILE: OpenID4VCI 1.0, and what files written for its drafts have.
import { FORMAT_NAMES, MDOC_FORMAT } from '@svc-trust/credentials';
import { annotatedFields, anyObject, fields, openFields } from '@svc-trust/validation';
import * as z from 'zod';
import { claimDescriptions, display, flag } from './claim-descriptions';
import { issuanceOptions } from './issuance-options';

const names = z.array(z.string()).optional();
// YAML and people write a version such as 2 without quotes.
const text = z.union([z.string(), z.number().transform(String)], 'must be a string').optional();

const levels = z.array(z.string().min(1)).min(1).optional();

const proofType = annotatedFields({
  proof_signing_alg_values_supported: names,
  key_attestations_required: fields({ key_storage: levels, user_authentication: levels }).optional(),
}).optional();

const proofTypes = openFields({ jwt: proofType, attestation: proofType });

// A near miss of one of these stops the start. Any other unknown name is a warning.
const SPELL_CHECKED_IN_TYPE = [
  'format',
  'vct',
  'doctype',
  'issuance',
  'cryptographic_binding_methods_supported',
  'credential_signing_alg_values_supported',
  'proof_types_supported',
  'credential_metadata',
  'claims',
];
const SPELL_CHECKED_IN_FILE = ['display', 'batch_credential_issuance', 'credential_configurations_supported'];

export const configuration = annotatedFields(
  {
    format: z.enum(FORMAT_NAMES),
    vct: z.string().min(1).optional(),
    doctype: z.string().min(1).optional(),
    scope: z.string().optional(),
    issuance: issuanceOptions.optional(),
    'vct#integrity': text,
    aka_vcts: z.array(z.string().min(1)).optional(),
    vct_metadata_uri: text,
    'vct_metadata_uri#integrity': text,
    vct_version: text,
    vct_subtype: text,
    vct_subtype_version: text,
    cryptographic_binding_methods_supported: names,
    // Those of an mdoc are numbers.
    credential_signing_alg_values_supported: z
      .array(z.union([z.string(), z.int()], 'must be a name or a number'))
      .optional(),
    proof_types_supported: proofTypes.optional(),
    key_attestations_required: z
      .never({ error: 'key attestation is not demanded here; put it into proof_types_supported.jwt' })
      .optional(),
    credential_metadata: annotatedFields({
      display: display.optional(),
      claims: claimDescriptions.optional(),
    }).optional(),
    // Drafts had these here, and not in credential_metadata.
    display: display.optional(),
    claims: claimDescriptions.optional(),
    credential_definition: openFields({ credentialSubject: claimDescriptions.optional() }).optional(),
    order: names,
    credential_refresh_disabled: flag.optional(),
  },
  [],
  SPELL_CHECKED_IN_TYPE,
).superRefine(({ format, vct, doctype, issuance }, context) => {
  const refuse = (path: string[], message: string): void =>
    context.addIssue({ code: 'custom', path, message });
  if (format === MDOC_FORMAT) {
    if (!doctype) refuse(['doctype'], 'is required');
    for (const name of ['oca_bundle', 'credential_schema'] as const)
      if (issuance?.[name])
        refuse(['issuance', name], 'only an SD-JWT has type metadata that could point to it');
    if (issuance?.signer === 'did')
      refuse(['issuance', 'signer'], 'an mdoc is always signed under a certificate');
  } else {
    if (!vct) refuse(['vct'], 'is required');
    if (issuance?.element_types)
      refuse(['issuance', 'element_types'], `only ${MDOC_FORMAT} has typed elements`);
  }
});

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
    credential_configurations_supported: anyObject.pipe(z.record(z.string(), configuration)),
  },
  [],
  SPELL_CHECKED_IN_FILE,
);

export type MetadataFile = z.infer<typeof metadataFile>;
export type ConfigurationInFile = z.infer<typeof configuration>;
export type EncryptionInFile = z.infer<typeof encryption>;
export type ProofTypeInFile = NonNullable<z.infer<typeof proofType>>;
