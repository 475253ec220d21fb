import {
  ALGORITHM_LISTS,
  claimsPathFrom,
  descriptorAlgorithms,
  type FieldConstraint,
  type FieldFilter,
  type Formats,
  passesFilter,
  type PresentationDefinition,
} from '@svc-trust/credentials';
import { signatureAlgorithm } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import { type Issuers, isTextClaim, type Review, whyNoClaimAt } from './review';

/** Whether any answer could satisfy the definition. Notes each part that none can. */
export function reviewDefinition(
  definition: PresentationDefinition,
  issuers: Issuers,
  review: Review,
): boolean {
  reviewFormats(definition.format, review.at('format'));
  const verdicts = definition.input_descriptors.flatMap((descriptor, index) => {
    const here = review.at('input_descriptors', index);
    const { format, fields = [] } = descriptor.constraints;
    reviewFormats(descriptor.format, here.at('format'));
    reviewFormats(format, here.at('constraints', 'format'));
    return [
      ...ALGORITHM_LISTS.map(
        (list) =>
          descriptorAlgorithms(definition, descriptor, list)?.length !== 0 ||
          here.impossible(`no algorithm is in every ${list} that applies to it; list ES256 in each`),
      ),
      reviewRepeats(fields, here.at('constraints', 'fields')),
      ...fields.map(
        (field, at) => reviewField(field, issuers, here.at('constraints', 'fields', at)) || field.optional,
      ),
    ];
  });
  return verdicts.every(Boolean);
}

function reviewFormats(formats: Formats | undefined, review: Review): void {
  for (const [format, lists] of Object.entries(formats ?? {})) {
    for (const list of ALGORITHM_LISTS) {
      const others = lists[list]?.filter((name) => !signatureAlgorithm(name)) ?? [];
      if (others.length > 0)
        review.at(format, list).warn(`${quote(others)} is not verified, so wallets are not shown it`);
    }
  }
}

/** A path with a wildcard or `..` can select several values, and so cannot be judged by one. */
const isPlain = (path: string): boolean => path !== '$' && !/\*|\.\.|:/.test(path);

const constantsOf = (filter: FieldFilter | undefined): unknown[] | undefined =>
  filter?.const === undefined ? filter?.enum : [filter.const];

/** Two required fields that ask for different values at one path exclude each other. */
function reviewRepeats(fields: readonly FieldConstraint[], review: Review): boolean {
  const earlier = new Map<string, Set<string>>();
  return fields.every(({ path: [path = '', ...alternatives], filter, optional }, index) => {
    const values = constantsOf(filter)?.filter((value) => typeof value !== 'object');
    if (
      optional ||
      alternatives.length > 0 ||
      !isPlain(path) ||
      !values ||
      values.length !== constantsOf(filter)?.length
    )
      return true;
    const allowed = earlier.get(path);
    const left = values.map((value) => JSON.stringify(value)).filter((value) => allowed?.has(value) ?? true);
    earlier.set(path, new Set(left));
    return (
      left.length > 0 ||
      review
        .at(index)
        .impossible(`${path} is asked for twice, with other values; list the alternatives in one enum`)
    );
  });
}

function reviewField({ path, filter }: FieldConstraint, issuers: Issuers, review: Review): boolean {
  const paths = path.map(claimsPathFrom);
  const [reason, ...others] = path.map((text) =>
    isPlain(text) ? whyNoClaimAt(claimsPathFrom(text)) : undefined,
  );
  if (reason && others.every(Boolean)) return review.at('path').impossible(`${reason}, as in $.given_name`);
  const name = path.length === 1 && path.every(isPlain) ? paths[0]?.[0] : undefined;
  if (isTextClaim(name) && filter?.type && ![filter.type].flat().includes('string'))
    return review.at('filter').impossible(`${String(name)} is always text; use "type": "string"`);
  if (name === 'iss' && issuers && constantsOf(filter)?.every((did) => !issuers.has(String(did))))
    return review.at('filter').impossible('none of its values is in accepted_issuer_dids');
  if (paths.every(([first]) => first === 'credentialSubject' || first === 'vc'))
    review
      .at('path')
      .warn(
        'this is a path into a W3C credential; an SD-JWT VC has its claims at the top, as in $.given_name',
      );
  const contradiction = filter && contradictionIn(filter);
  return !contradiction || review.at('filter').impossible(`no value can pass it: ${contradiction}`);
}

function contradictionIn(filter: FieldFilter): string | undefined {
  const { type, pattern, minimum, maximum, exclusiveMinimum, exclusiveMaximum } = filter;
  if (filter.const !== undefined || filter.enum) {
    const { enum: listed = [], ...others } = filter;
    const passes =
      filter.const === undefined
        ? listed.some((value) => passesFilter(value, others))
        : passesFilter(filter.const, filter);
    return passes
      ? undefined
      : `${quote(filter.const ?? listed)} fails its other keywords; mind that "true" and "18" in quotes are strings`;
  }
  const types = type && [type].flat();
  const hasBounds = [minimum, maximum, exclusiveMinimum, exclusiveMaximum].some(
    (bound) => bound !== undefined,
  );
  if (pattern !== undefined && (hasBounds || types?.includes('string') === false))
    return 'a pattern passes only strings; use "type": "string" and no bounds';
  if (!hasBounds) return undefined;
  if (types?.every((name) => name !== 'number' && name !== 'integer'))
    return 'a bound passes only numbers; use "type": "number", or a pattern for text such as a date';
  const lowest = Math.max(minimum ?? -Infinity, exclusiveMinimum ?? -Infinity);
  const highest = Math.min(maximum ?? Infinity, exclusiveMaximum ?? Infinity);
  return lowest < highest || passesFilter(lowest, filter)
    ? undefined
    : 'its lower bound is not below its upper bound';
}
