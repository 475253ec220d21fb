import { type JsonObject, quote } from '@svc-trust/encoding';
import type { Credential } from '../credential/credential';
import type { Authority } from '../credential/issuer-signature';
import { Refusal } from '../errors';
import { type FormatName, MDOC_FORMAT } from '../formats/names';
import { withImpliedAges } from './age-thresholds';
import { type ClaimsPath, selectClaims } from './claims-path';

// The Digital Credentials Query Language, OpenID4VP 1.0 section 6.

export interface ClaimQuery {
  id?: string;
  path: ClaimsPath;
  values?: (string | number | boolean)[];
  /** For an mdoc: it tells the wallet that the verifier will store the element. */
  intent_to_retain?: boolean;
}

export interface CredentialQuery {
  id: string;
  format: FormatName;
  multiple?: boolean;
  /** The first is for an SD-JWT VC, and the second for an mdoc. */
  meta: { vct_values?: string[]; doctype_value?: string };
  claims?: ClaimQuery[];
  claim_sets?: string[][];
  require_cryptographic_holder_binding?: boolean;
  /** The credential must be trusted under one of the values of one of these. */
  trusted_authorities?: { type: Authority['type']; values: string[] }[];
}

export interface DcqlQuery {
  credentials: CredentialQuery[];
  credential_sets?: { options: string[][]; required?: boolean }[];
}

const unsatisfied = (reason: string): Refusal => new Refusal('invalid_presentation_submission', reason);

export const typesOf = ({ meta }: CredentialQuery): string[] =>
  meta.doctype_value === undefined ? (meta.vct_values ?? []) : [meta.doctype_value];

/** The types as which a credential answers the query: its own, or else those of its other types that are asked for. */
function matchingTypes(query: CredentialQuery, { type: own, otherTypes }: Credential): string[] {
  const asked = typesOf(query);
  return asked.includes(own) ? [own] : asked.filter((type) => otherTypes.includes(type));
}

/** The types of a credential that the query asks for, in `vct_values` or as the value of a claim. */
export function typesAskedBy(query: CredentialQuery, credential: Credential): string[] {
  const types = { vct: credential.type, aka_vcts: credential.otherTypes };
  const asValues = (query.claims ?? []).flatMap(({ path, values = [] }) =>
    selectClaims(types, path).filter((type): type is string => values.some((value) => value === type)),
  );
  return [...new Set([...matchingTypes(query, credential), ...asValues])];
}

/** Refuses a credential that does not satisfy the query. Returns the claims that it was asked for and has. */
export function matchCredentialQuery(
  query: CredentialQuery,
  credential: Credential,
  authorities: readonly Authority[] = [{ type: 'did', value: credential.issuer }],
): ClaimQuery[] {
  if (matchingTypes(query, credential).length === 0) {
    const name = query.format === MDOC_FORMAT ? 'docType' : 'vct';
    throw unsatisfied(`its ${name} ${quote(credential.type)} is not one of ${quote(typesOf(query))}`);
  }
  const isNamed = ({ type, value }: Authority): boolean | undefined =>
    query.trusted_authorities?.some((named) => named.type === type && named.values.includes(value));
  if (query.trusted_authorities && !authorities.some(isNamed)) {
    throw unsatisfied(`its issuer ${quote(credential.issuer)} is not among the query's trusted_authorities`);
  }
  const { claims = [], claim_sets: claimSets } = query;
  const known = withImpliedAges(query, credential.indexedClaims);
  const faults = new Map(claims.map((claim) => [claim, findFault(claim, known)]));
  const options = claimSets?.map((ids) =>
    claims.filter(({ id }) => id !== undefined && ids.includes(id)),
  ) ?? [claims];
  const met = options.find((option) => option.every((claim) => !faults.get(claim)));
  if (met) return met;
  const reasons = [...faults.values()].filter(Boolean).slice(0, 10).join('; ');
  throw unsatisfied(
    claimSets ? `it satisfies none of the claim_sets ${quote(claimSets)}: ${reasons}` : reasons,
  );
}

// A fault names the claim and what was asked, never the value that the person disclosed.
function findFault({ path, values }: ClaimQuery, claims: JsonObject): string | undefined {
  const selected = selectClaims(claims, path);
  if (selected.length === 0) return `the claim ${quote(path)} is not disclosed`;
  if (!values || values.some((value) => selected.includes(value))) return undefined;
  return `the claim ${quote(path)} has none of the values ${quote(values)}`;
}

/** Refuses a response that answers too few of the credential queries, or one too often. */
export function checkAnsweredQueries(query: DcqlQuery, counts: ReadonlyMap<string, number>): void {
  const ids = query.credentials.map(({ id }) => id);
  for (const [id, count] of counts) {
    const asked = query.credentials.find((credential) => credential.id === id);
    if (!asked)
      throw unsatisfied(`vp_token answers ${quote(id)}, but the credential queries are ${quote(ids)}`);
    if (count === 0) throw unsatisfied(`vp_token has an empty array for the credential query ${quote(id)}`);
    if (count > 1 && !asked.multiple) {
      throw unsatisfied(
        `vp_token has ${count} presentations for the credential query ${quote(id)}, which takes one`,
      );
    }
  }
  if (!query.credential_sets) {
    const missing = ids.filter((id) => !counts.has(id));
    if (missing.length > 0)
      throw unsatisfied(`vp_token has no presentation for the credential queries ${quote(missing)}`);
  }
  for (const [index, { options, required = true }] of query.credential_sets?.entries() ?? []) {
    if (required && !options.some((option) => option.every((id) => counts.has(id)))) {
      throw unsatisfied(
        `vp_token satisfies none of the options ${quote(options)} of credential_sets[${index}]`,
      );
    }
  }
  // With optional sets alone, an empty answer would otherwise be a success that proves nothing.
  if (counts.size === 0) throw unsatisfied('vp_token holds no presentation');
}
