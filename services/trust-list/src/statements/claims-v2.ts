// What the statements of Trust Protocol 2.0 must say before they are signed.
import { isObject, type JsonObject } from '@svc-trust/encoding';
import {
  IDENTITY,
  ISSUANCE_RIGHT,
  MAX_TEXT_LENGTHS,
  NON_COMPLIANCE,
  PROTECTED_TYPES,
  QUERY,
  SCOPE,
  type V2Type,
  VERIFICATION_RIGHT,
} from '@svc-trust/trust';
import { annotatedFields, didText, explain, isLanguageTag, openFields } from '@svc-trust/validation';
import * as z from 'zod';

const nonBlank = z.string().regex(/\S/, 'must not be blank');
const name = nonBlank.max(MAX_TEXT_LENGTHS.name);
const description = nonBlank.max(MAX_TEXT_LENGTHS.description);

// Claims are signed as given and compared exactly, so a stray space would let a type or an actor slip through.
const identifier = nonBlank.refine((text) => text === text.trim(), 'must have no spaces around it');
const did = identifier.pipe(didText as z.ZodType<string, string>);

/** A translation such as `reason#de` follows the rules of the member that it translates. */
function withTranslations(shape: Record<string, z.ZodType>, ...translated: string[]): z.ZodType {
  // "#de" is one slip away from a name, and no misspelling of it.
  const spellChecked = Object.keys(shape).filter((member) => !translated.includes(member));
  return annotatedFields(shape, [], spellChecked).superRefine((given, context) => {
    for (const [member, value] of Object.entries(given)) {
      const [, base = '', tag = ''] = /^([^#]*)#(.*)$/s.exec(member) ?? [];
      if (!translated.includes(base)) continue;
      const message = isLanguageTag(tag)
        ? shape[base]?.safeParse(value, { error: explain }).error?.issues[0]?.message
        : 'what follows "#" must be a language tag (RFC 5646), such as de-CH';
      if (message) context.addIssue({ code: 'custom', path: [member], message });
    }
  });
}

const query = openFields({
  credentials: z.array(openFields({ meta: openFields({ vct_values: z.array(nonBlank).min(1) }) })).min(1),
});

export const V2_CLAIMS: Record<V2Type, z.ZodType> = {
  [IDENTITY]: withTranslations(
    {
      entity_name: nonBlank,
      is_state_actor: z.boolean(),
      registry_ids: z.array(annotatedFields({ type: nonBlank, value: nonBlank })).optional(),
    },
    'entity_name',
  ),
  [ISSUANCE_RIGHT]: annotatedFields({
    can_issue: withTranslations(
      { vct: identifier, vct_name: name, reason: z.string().max(MAX_TEXT_LENGTHS.description).optional() },
      'vct_name',
      'reason',
    ),
  }),
  [VERIFICATION_RIGHT]: annotatedFields({ authorized_fields: z.array(identifier).min(1) }),
  [QUERY]: withTranslations(
    {
      purpose_name: name,
      purpose_description: description,
      request: annotatedFields({
        type: z.literal('DCQL'),
        scope: z.string().regex(SCOPE, 'must be one word of ASCII'),
        query,
      }),
    },
    'purpose_name',
    'purpose_description',
  ),
  [PROTECTED_TYPES]: annotatedFields({ vct_values: z.array(identifier) }),
  [NON_COMPLIANCE]: annotatedFields({
    non_compliant_actors: z.array(
      withTranslations(
        {
          actor: did,
          flagged_at: z.iso.datetime({ offset: true, error: 'must be a time such as 2030-01-31T12:00:00Z' }),
          reason: nonBlank,
        },
        'reason',
      ),
    ),
  }),
};

/** An optional member that is null counts as absent, and wallets cannot read it. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  const members = Object.entries(value).filter(([, member]) => member !== null);
  return Object.fromEntries(members.map(([key, member]) => [key, withoutNulls(member)]));
}

/** swiyu's verifier ignores a statement that lacks a member, even an optional one. So those are signed empty. */
export function completeClaims(type: V2Type, checked: JsonObject): JsonObject {
  const claims = withoutNulls(checked) as JsonObject;
  if (type === IDENTITY) return { registry_ids: [], ...claims };
  if (type === ISSUANCE_RIGHT)
    return { ...claims, can_issue: { reason: '', ...(claims.can_issue as object) } };
  return claims;
}
