// A scope: what to ask a wallet for, and which of it becomes which claim of the ID token.
import type { NewVerification } from '@svc-trust/client';
import type { ClaimsPath } from '@svc-trust/credentials';
import { isArray, quote } from '@svc-trust/encoding';
import { claimsPath, displayText, fields, translations } from '@svc-trust/validation';
import type { LocalText } from '@svc-trust/web';
import * as z from 'zod';
import {
  askedCredentials,
  type ClaimSource,
  overlap,
  sourcesOf,
  startsWith,
  verificationBody,
} from './verification-body';

export interface ClaimRule {
  name: string;
  /** The first that the wallet has disclosed counts. */
  sources: ClaimSource[];
  isOptional: boolean;
  label?: LocalText;
}

export interface Scope {
  name: string;
  verification: NewVerification;
  purpose?: LocalText;
  claims: ClaimRule[];
  subjectClaims?: ClaimRule[];
  /** What the wallet is asked for, and the site does not get. */
  withheld: ClaimsPath[];
}

const TOKEN_CLAIMS =
  'iss sub aud exp nbf iat jti nonce auth_time acr amr azp sid at_hash c_hash s_hash'.split(' ');

export const localText = z.union(
  [displayText, translations],
  'must be a text, or texts by language tag with one under "default"',
);

// The verifier leaves out the items that were not asked for, so an index would then select another.
const path = claimsPath.refine(
  (steps) => steps.every((step) => typeof step !== 'number'),
  'must have names and null, and no index',
);

const longClaim = fields({
  path: path.optional(),
  paths: z.array(path).min(1).optional(),
  credential: z.string().optional(),
  values: z
    .array(z.union([z.string(), z.number(), z.boolean()]))
    .min(1)
    .optional(),
  optional: z.boolean().optional(),
  label: localText.optional(),
}).refine((given) => !given.path !== !given.paths, 'needs either path or paths');

const claim = z.preprocess(
  (given) => (isArray(given) || typeof given === 'string' ? { path: given } : given),
  longClaim,
);

const claimName = z
  .string()
  .regex(/^[a-z]\S{0,199}$/i, 'must start with a letter, and have no space')
  .refine((name) => !TOKEN_CLAIMS.includes(name), 'belongs to the ID token itself');

/** Disclosing `age_over_18: false` answers a query for it, and must not pass for proof of age. */
const isAgeProof = (steps: ClaimsPath): boolean =>
  /^age_over_\d+$/.test(String(steps.at(-1))) || steps.at(-2) === 'age_equal_or_over';

const askedPaths = (verification: NewVerification): { id: string; path: ClaimsPath }[] =>
  askedCredentials(verification).flatMap(({ id, claims = [] }) => claims.map(({ path }) => ({ id, path })));

/** A site may admit whoever has signed in, so an age that is asked for must be checked by one of the claims. */
function uncheckedAges(verification: NewVerification, rules: ClaimRule[]): string[] {
  const checked = rules.flatMap(({ sources }) => sources).filter(({ values }) => values);
  const [inDefinition] =
    /age_over_\d+|age_equal_or_over/.exec(JSON.stringify(verification.presentation_definition ?? '')) ?? [];
  if (inDefinition) return checked.some(({ path }) => isAgeProof(path)) ? [] : [quote(inDefinition)];
  return askedPaths(verification)
    .filter(({ path }) => isAgeProof(path) || path.at(-1) === 'age_equal_or_over')
    .filter(
      ({ id, path }) => !checked.some((source) => source.credential === id && startsWith(source.path, path)),
    )
    .map(({ path }) => quote(path));
}

export const scopeEntry = fields({
  verification: verificationBody,
  purpose: localText.optional(),
  claims: z.record(claimName, claim).default({}),
  subject_claims: z
    .array(z.union([z.string(), path], 'must be the name of a claim, or a path'))
    .min(1)
    .optional(),
}).transform(({ verification, purpose, claims, subject_claims: subject }, context): Omit<Scope, 'name'> => {
  const refuse = (place: PropertyKey[], message: string): void =>
    context.addIssue({ code: 'custom', path: place, message });
  const ruleFor = (name: string, given: z.output<typeof longClaim>, place: PropertyKey[]): ClaimRule => {
    const credentials = askedCredentials(verification).filter(({ id }) => id === (given.credential ?? id));
    const sources = (given.paths ?? [given.path ?? []]).flatMap((steps) => {
      const found = sourcesOf(steps, credentials);
      const asker =
        given.credential === undefined ? 'the query' : `no credential query ${quote(given.credential)}`;
      if (found.length === 0)
        refuse(
          place,
          `${asker} ${given.credential === undefined ? 'does not ask' : 'asks'} for ${quote(steps)}`,
        );
      const implied = isAgeProof([name]) || isAgeProof(steps) ? [true] : undefined;
      if (implied && given.values?.some((value) => typeof value !== 'boolean'))
        refuse([...place, 'values'], 'must be true or false, without quotes');
      return found.map((source) => ({ ...source, values: given.values ?? implied ?? source.values }));
    });
    return { name, sources, isOptional: given.optional ?? false, label: given.label };
  };
  const rules = Object.entries(claims).map(([name, given]) => ruleFor(name, given, ['claims', name]));
  const subjectClaims = subject?.map((given, index) => {
    const place = ['subject_claims', index];
    const rule = rules.find(({ name }) => name === given) ?? ruleFor('sub', { path: [given].flat() }, place);
    if (rule.isOptional) refuse(place, 'is optional, so people who lack it could not be told apart');
    return rule;
  });
  for (const age of uncheckedAges(verification, rules))
    refuse(
      ['claims'],
      `none has the path of ${age}, which the query asks for, so an answer of false would sign in`,
    );
  const passedOn = rules.flatMap(({ sources }) => sources);
  const withheld = askedPaths(verification)
    .filter(
      ({ id, path }) => !passedOn.some((source) => source.credential === id && overlap(path, source.path)),
    )
    .map(({ path }) => path);
  const { purpose_description: description, purpose_name: title } = verification.verification_purpose ?? {};
  return { verification, purpose: purpose ?? description ?? title, claims: rules, subjectClaims, withheld };
});
