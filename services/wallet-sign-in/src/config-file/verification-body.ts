// A scope's create body. The verifier checks all of it. Here it is checked only for what a sign-in depends on.
import type { NewVerification } from '@svc-trust/client';
import type { ClaimsPath } from '@svc-trust/credentials';
import { claimsPath, openFields, translations } from '@svc-trust/validation';
import * as z from 'zod';

type Value = string | number | boolean;

export interface AskedCredential {
  id: string;
  /** Undefined under Presentation Exchange, whose paths are not compared. */
  claims?: { path: ClaimsPath; values?: Value[] }[];
}

/** Where in a result a claim may stand, and the values that it must then have. */
export interface ClaimSource {
  credential: string;
  path: ClaimsPath;
  values?: Value[];
}

const ALWAYS_IN_RESULT = ['iss', 'vct', 'docType', 'verified_issuer'];

const setByService = z.undefined('is set by the sign-in service; leave it out').optional();

const credentialQuery = openFields({
  id: z.string(),
  claims: z.array(openFields({ path: claimsPath })).optional(),
  multiple: z.literal(false, 'must be false, because a sign-in is one person').optional(),
  require_cryptographic_holder_binding: z
    .literal(true, 'must be true, or a copy of a credential could sign in')
    .optional(),
});

export const verificationBody = openFields({
  redirect_uri: setByService,
  origin: setByService,
  result_claims: z.literal('requested', 'is set by the sign-in service; leave it out').optional(),
  dcql_query: openFields({ credentials: z.array(credentialQuery).min(1) }).optional(),
  presentation_definition: openFields({
    input_descriptors: z.array(openFields({ id: z.string() })).min(1),
  }).optional(),
  verification_purpose: openFields({
    purpose_name: translations.optional(),
    purpose_description: translations.optional(),
  }).optional(),
}).refine(
  (body) => !body.dcql_query !== !body.presentation_definition,
  'needs either dcql_query or presentation_definition',
) as z.ZodType<NewVerification>;

export function askedCredentials({
  dcql_query: query,
  presentation_definition: definition,
}: NewVerification): AskedCredential[] {
  if (query) return query.credentials.map(({ id, claims = [] }) => ({ id, claims }));
  return definition?.input_descriptors.map(({ id }) => ({ id })) ?? [];
}

export const startsWith = (path: ClaimsPath, start: ClaimsPath): boolean =>
  start.every((step, index) => step === path[index]);

/** Whether they are the same claim, or one holds the other. */
export const overlap = (one: ClaimsPath, other: ClaimsPath): boolean =>
  startsWith(one, other) || startsWith(other, one);

export function sourcesOf(path: ClaimsPath, credentials: readonly AskedCredential[]): ClaimSource[] {
  return credentials.flatMap(({ id: credential, claims }) => {
    const related = claims?.filter((asked) => overlap(path, asked.path));
    if (related?.length === 0 && !ALWAYS_IN_RESULT.includes(path.join())) return [];
    // With claim_sets, the verifier may have accepted a set that leaves the demanded value out.
    const same = related?.filter((asked) => asked.path.length === path.length) ?? [];
    const isDemanded = same.length > 0 && same.every(({ values }) => values);
    return { credential, path, values: isDemanded ? same.flatMap(({ values = [] }) => values) : undefined };
  });
}
