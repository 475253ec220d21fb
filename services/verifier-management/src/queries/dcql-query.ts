import {
  AUTHORITY_TYPES,
  type CredentialQuery,
  type DcqlQuery,
  FORMAT_NAMES,
  MDOC_FORMAT,
} from '@svc-trust/credentials';
import { quote } from '@svc-trust/encoding';
import { claimsPath, didText, refuseRepeats } from '@svc-trust/validation';
import * as z from 'zod';
import { queryFields } from './query-fields';

export const MAX_CREDENTIAL_QUERIES = 50;
export const MAX_CLAIMS_PER_QUERY = 1000;

const identifier = z.string().regex(/^[\w-]{1,200}$/, 'must be 1 to 200 letters, digits, "_" and "-"');
const idSets = z.array(z.array(z.string()).min(1)).min(1).max(100);

const claimQuery = queryFields({
  id: identifier.optional(),
  path: claimsPath,
  values: z
    .array(z.union([z.string(), z.int(), z.boolean()], 'must be a string, a whole number or a boolean'))
    .min(1)
    .optional(),
  intent_to_retain: z.boolean().optional().describe('For an mdoc: tells the wallet that you will store it.'),
});

const AUTHORITY_VALUES = {
  did: didText,
  aki: z.string().regex(/^[\w-]{2,100}$/, 'must be a key identifier in base64url, without padding'),
  etsi_tl: z.string().min(1),
};

const trustedAuthority = queryFields({
  type: z.enum(AUTHORITY_TYPES),
  values: z.array(z.string().trim()).min(1),
}).superRefine(({ type, values }, context) => {
  for (const [index, value] of values.entries()) {
    const message = AUTHORITY_VALUES[type].safeParse(value).error?.issues[0]?.message;
    if (message) context.addIssue({ code: 'custom', path: ['values', index], message });
  }
});

function checkFormat({ format, meta, claims = [] }: CredentialQuery, context: z.RefinementCtx): void {
  const refuse = (path: PropertyKey[], message: string): void =>
    context.addIssue({ code: 'custom', path, message });
  const isMdoc = format === MDOC_FORMAT;
  const [own, other] = isMdoc
    ? (['doctype_value', 'vct_values'] as const)
    : (['vct_values', 'doctype_value'] as const);
  if (meta[own] === undefined) refuse(['meta', own], 'is required');
  if (meta[other] !== undefined)
    refuse(['meta', other], `this service cannot enforce it here; ${format} takes ${own}`);
  for (const [index, { path }] of claims.entries()) {
    if (isMdoc && (path.length !== 2 || path.some((step) => typeof step !== 'string')))
      refuse(
        ['claims', index, 'path'],
        'for an mdoc it must be a namespace and an element, such as ["org.iso.18013.5.1", "given_name"]',
      );
  }
}

function refuseUnknownIds(
  sets: string[][],
  known: (string | undefined)[],
  path: PropertyKey[],
  context: z.RefinementCtx,
): void {
  const ids = new Set(known);
  const unknown = sets.flat().find((id) => !ids.has(id));
  if (unknown !== undefined)
    context.addIssue({
      code: 'custom',
      path,
      message: `${quote(unknown)} is not one of the ids ${quote(known)}`,
    });
}

const credentialQuery: z.ZodType<CredentialQuery> = queryFields({
  id: identifier,
  format: z.enum(FORMAT_NAMES),
  multiple: z.boolean().optional().meta({ default: false }),
  meta: queryFields({
    vct_values: z.array(z.string().min(1)).min(1).optional().describe('Required for an SD-JWT VC.'),
    doctype_value: z.string().min(1).optional().describe('Required for an mdoc.'),
  }),
  claims: z.array(claimQuery).min(1).max(MAX_CLAIMS_PER_QUERY).optional(),
  claim_sets: idSets.optional(),
  require_cryptographic_holder_binding: z.boolean().optional().meta({ default: true }),
  trusted_authorities: z.array(trustedAuthority).min(1).optional(),
})
  .superRefine(checkFormat)
  .superRefine(({ claims = [], claim_sets: claimSets }, context) => {
    const ids = claims.map(({ id }) => id);
    refuseRepeats(ids, (index) => ['claims', index, 'id'], context);
    if (!claimSets) return;
    const unnamed = ids.indexOf(undefined);
    if (unnamed >= 0)
      context.addIssue({
        code: 'custom',
        path: ['claims', unnamed, 'id'],
        message: 'is required with claim_sets',
      });
    else refuseUnknownIds(claimSets, ids, ['claim_sets'], context);
  })
  .meta({ id: 'CredentialQuery' });

export const dcqlQuery: z.ZodType<DcqlQuery> = queryFields({
  credentials: z.array(credentialQuery).min(1).max(MAX_CREDENTIAL_QUERIES),
  credential_sets: z
    .array(queryFields({ options: idSets, required: z.boolean().optional().meta({ default: true }) }))
    .min(1)
    .max(100)
    .optional(),
})
  .superRefine(({ credentials, credential_sets: sets = [] }, context) => {
    const ids = credentials.map(({ id }) => id);
    refuseRepeats(ids, (index) => ['credentials', index, 'id'], context);
    for (const [index, { options }] of sets.entries())
      refuseUnknownIds(options, ids, ['credential_sets', index, 'options'], context);
  })
  .meta({
    id: 'DcqlQuery',
    description: 'OpenID4VP 1.0 section 6. Members that constrain nothing are kept as annotations.',
  });
