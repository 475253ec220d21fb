// The six statements of Trust Protocol 2.0.
import { isObject } from '@svc-trust/encoding';
import * as z from 'zod';

export const IDENTITY = 'identity-trust-statement';
export const ISSUANCE_RIGHT = 'protected-issuance-authorization-trust-statement';
export const VERIFICATION_RIGHT = 'protected-verification-authorization-trust-statement';
export const QUERY = 'verification-query-public-statement';
export const PROTECTED_TYPES = 'protected-issuance-trust-list-statement';
export const NON_COMPLIANCE = 'non-compliance-trust-list-statement';

/** These have no subject, and a registry has one current statement of each. */
export const LIST_TYPES = [PROTECTED_TYPES, NON_COMPLIANCE] as const;
export type ListType = (typeof LIST_TYPES)[number];

export const V2_TYPES = [IDENTITY, ISSUANCE_RIGHT, VERIFICATION_RIGHT, QUERY, ...LIST_TYPES] as const;
export type V2Type = (typeof V2_TYPES)[number];

export const isV2Type = (type: string): type is V2Type => V2_TYPES.some((known) => known === type);
export const isListType = (type: string): type is ListType => LIST_TYPES.some((known) => known === type);

export const currentListPath = (type: ListType): string => `/api/v2/${type.replace(/-statement$/, '')}`;

/** The claims that a verifier needs a right to ask for, at any depth and in any type. */
export const PROTECTED_CLAIMS: readonly string[] = ['personal_administrative_number'];

/** Of the name and the description of a purpose, or of a right to issue. */
export const MAX_TEXT_LENGTHS = { name: 40, description: 1000 };

/** One value of OAuth's `scope` (RFC 6749, section 3.3). */
export const SCOPE = /^[!#-[\]-~]+$/;

/** What a reader relies on. A signer is held to more. */
export const READ_CLAIMS = {
  [IDENTITY]: z.object({ entity_name: z.string(), is_state_actor: z.boolean() }),
  [ISSUANCE_RIGHT]: z.object({ can_issue: z.object({ vct: z.string() }) }),
  [VERIFICATION_RIGHT]: z.object({ authorized_fields: z.array(z.string()) }),
  [QUERY]: z.object({
    request: z.object({ type: z.literal('DCQL'), scope: z.string(), query: z.custom<object>(isObject) }),
  }),
  [PROTECTED_TYPES]: z.object({ vct_values: z.array(z.string()) }),
  [NON_COMPLIANCE]: z.object({
    non_compliant_actors: z.array(z.object({ actor: z.string(), reason: z.unknown().optional() })),
  }),
};
export type ClaimsOf<Type extends V2Type> = z.output<(typeof READ_CLAIMS)[Type]>;

/** The `profile_version` of what each of the Swiss profiles describes. */
export const SWISS_PROFILE_VERSIONS = {
  anchor: 'swiss-profile-anchor:1.0.0',
  issuance: 'swiss-profile-issuance:1.0.0',
  trust: 'swiss-profile-trust:1.0.0',
  vc: 'swiss-profile-vc:1.0.0',
  verification: 'swiss-profile-verification:1.0.0',
} as const;
