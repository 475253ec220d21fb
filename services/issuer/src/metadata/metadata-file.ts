import { SD_JWT_VC_FORMATS } from '@svc-trust/credentials';
import { annotatedFields, anyObject, claimsPath, languageTag } from '@svc-trust/runtime';
import * as z from 'zod';

const MAX_BATCH_SIZE = 100;

const display = z.array(z.looseObject({ name: z.string().optional(), locale: languageTag.optional() }));
const oneOrMore = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> => z.array(item).min(1);

const claim = annotatedFields({
  path: claimsPath,
  mandatory: z.boolean().optional(),
  display: display.optional(),
});

const proofType = annotatedFields(
  { proof_signing_alg_values_supported: oneOrMore(z.enum(['ES256', 'EdDSA', 'Ed25519'])) },
  ['key_attestations_required'],
);

const configuration = annotatedFields({
  format: z.enum(SD_JWT_VC_FORMATS),
  vct: z.string().min(1),
  cryptographic_binding_methods_supported: oneOrMore(z.enum(['jwk', 'did:jwk'])).default(['jwk']),
  credential_signing_alg_values_supported: oneOrMore(z.literal('ES256')).default(['ES256']),
  proof_types_supported: z
    .strictObject({ jwt: proofType })
    .default({ jwt: { proof_signing_alg_values_supported: ['ES256'] } }),
  credential_metadata: annotatedFields({
    display: display.optional(),
    claims: z.array(claim).optional(),
  }).optional(),
  // Drafts of the standard had them here. Ignoring them would ignore which claims are mandatory.
  claims: z
    .never({ error: 'belongs in credential_metadata.claims, as [{"path": ["name"], "mandatory": true}]' })
    .optional(),
});

export const metadataFile = annotatedFields(
  {
    display: display.optional(),
    batch_credential_issuance: annotatedFields({ batch_size: z.int().min(2).max(MAX_BATCH_SIZE) }).optional(),
    credential_configurations_supported: anyObject
      .refine(
        (configurations) => Object.keys(configurations).length > 0,
        'needs at least one credential type',
      )
      .pipe(z.record(z.string(), configuration)),
  },
  ['authorization_servers'],
);

export type MetadataFile = z.infer<typeof metadataFile>;
export type CredentialConfiguration = z.infer<typeof configuration>;
