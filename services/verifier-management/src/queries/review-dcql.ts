import {
  ageThresholdOf,
  type ClaimQuery,
  claimsPathFrom,
  type CredentialQuery,
  type DcqlQuery,
  isJsonPath,
  MDOC_FORMAT,
  typesOf,
} from '@svc-trust/credentials';
import { quote } from '@svc-trust/encoding';
import { MAX_PRESENTATIONS } from '@svc-trust/verifications';
import { type Issuers, type Review, type Trusted, whyNoClaimAt } from './review';
import { reviewAuthorities, reviewSigners } from './review-issuers';

/** Whether any answer could satisfy the query. Notes each part that none can. */
export function reviewDcql(query: DcqlQuery, trusted: Trusted, review: Review): boolean {
  const possible = query.credentials
    .filter((credential, index) => reviewCredential(credential, trusted, review.at('credentials', index)))
    .map(({ id }) => id);
  const sets = query.credential_sets ?? [{ options: [query.credentials.map(({ id }) => id)] }];
  const choices = sets.map(({ options, required = true }) => ({
    required,
    options: options.filter((ids) => ids.every((id) => possible.includes(id))),
  }));
  const demanded = choices.filter(({ required }) => required).map(({ options }) => options);
  if (possible.length === 0 || demanded.some((options) => options.length === 0)) return false;

  const fewest = fewestPresentations(demanded);
  return (
    fewest <= MAX_PRESENTATIONS ||
    review
      .at('credentials')
      .impossible(
        `an answer needs ${fewest} presentations, but may hold ${MAX_PRESENTATIONS}; ask for fewer, or make them alternatives in credential_sets`,
      )
  );
}

/** A lower bound: what no option avoids, and the smallest option of each set that shares nothing else with another. */
function fewestPresentations(sets: string[][][]): number {
  const unavoidable = new Set(
    sets.flatMap(([first = [], ...others]) =>
      [...new Set(first)].filter((id) => others.every((ids) => ids.includes(id))),
    ),
  );
  const counted = new Set<string>();
  let fewest = unavoidable.size;
  for (const options of sets) {
    const rests = options.map((ids) => new Set(ids.filter((id) => !unavoidable.has(id))));
    const ids = rests.flatMap((rest) => [...rest]);
    if (ids.some((id) => counted.has(id))) continue;
    for (const id of ids) counted.add(id);
    fewest += Math.min(...rests.map(({ size }) => size));
  }
  return fewest;
}

function reviewCredential(query: CredentialQuery, trusted: Trusted, review: Review): boolean {
  const { format, claims = [], claim_sets: claimSets } = query;
  const isMdoc = format === MDOC_FORMAT;
  for (const [index, type] of typesOf(query).entries()) {
    if (type !== type.trim())
      review
        .at('meta', ...(isMdoc ? ['doctype_value'] : ['vct_values', index]))
        .warn('it has spaces around it, which count when types are compared');
  }
  if (isMdoc && claims.filter(({ path }) => ageThresholdOf(path[1]) >= 0).length > 2)
    review.at('claims').warn('it asks for more than two age_over elements, which wallets may refuse');
  const possible = new Set(
    claims.filter(
      (claim, index) => isMdoc || reviewClaim(claim, trusted.issuers, review.at('claims', index)),
    ),
  );
  const options = claimSets
    ?.map((ids) => new Set(ids))
    .map((ids) => claims.filter(({ id = '' }) => ids.has(id))) ?? [claims];
  const hasClaims = options.some(
    (needed) => needed.every((claim) => possible.has(claim)) && reviewRepeats(needed, review.at('claims')),
  );
  const hasIssuer = reviewSigners(query, trusted, review) && reviewAuthorities(query, trusted, review);
  return hasClaims && hasIssuer;
}

function reviewClaim({ path, values }: ClaimQuery, issuers: Issuers, review: Review): boolean {
  const atPath = review.at('path');
  const meant = (): string =>
    quote(path.flatMap((step) => (typeof step === 'string' ? claimsPathFrom(step) : [step])));
  const jsonPath = path[0] === '$' ? '$' : path.find(isJsonPath);
  if (jsonPath !== undefined)
    return atPath.impossible(`${quote(jsonPath)} is JSONPath, but DCQL lists plain names; write ${meant()}`);
  const reason = whyNoClaimAt(path);
  if (reason) return atPath.impossible(`${reason}, as in ["given_name"]`);
  // A claim may have such a name, but seldom does.
  if (path.some((step) => typeof step === 'string' && /^(\*|\w+(\.\w+|\[(\d+|\*)\])+)$/.test(step)))
    atPath.warn(`each step is taken as one claim's whole name; for a nested claim write ${meant()}`);
  const isOtherIssuer = path.join() === 'iss' && issuers && values?.every((did) => !issuers.has(String(did)));
  return !isOtherIssuer || review.at('values').impossible('none of them is in accepted_issuer_dids');
}

/** Of claims that are all needed, two that ask for different values at one path exclude each other. */
function reviewRepeats(claims: readonly ClaimQuery[], review: Review): boolean {
  const earlier = new Map<string, ClaimQuery>();
  return claims.every((claim) => {
    const key = JSON.stringify(claim.path);
    const twin = earlier.get(key);
    earlier.set(key, claim);
    if (!twin) return true;
    const allowed = new Set(twin.values);
    const excludes =
      twin.values && !claim.path.includes(null) && claim.values?.every((value) => !allowed.has(value));
    if (excludes) {
      return review.impossible(
        `${quote(claim.path)} is asked for twice, with other values; list the alternatives in one values`,
      );
    }
    review.warn(`${quote(claim.path)} is asked for twice, and wallets may ignore the second`);
    return true;
  });
}
