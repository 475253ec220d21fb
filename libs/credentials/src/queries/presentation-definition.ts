import { type SignatureAlgorithm, signatureAlgorithm } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import type { ClaimLocation, Credential } from '../credential/credential';
import { Refusal } from '../errors';
import type { SdJwtVcFormat } from '../formats/names';
import { isOnPath } from './claims-path';
import { type FieldFilter, passesFilter } from './field-filter';
import { selectByJsonPath } from './json-path';

// Presentation Exchange 2, for SD-JWT VCs.

export const ALGORITHM_LISTS = ['sd-jwt_alg_values', 'kb-jwt_alg_values'] as const;
export type AlgorithmList = (typeof ALGORITHM_LISTS)[number];
export type Formats = Partial<Record<SdJwtVcFormat, Partial<Record<AlgorithmList, string[]>>>>;

export interface FieldConstraint {
  path: string[];
  optional?: boolean;
  filter?: FieldFilter;
}

export interface InputDescriptor {
  id: string;
  format?: Formats;
  constraints: { format?: Formats; fields?: FieldConstraint[]; limit_disclosure?: 'required' | 'preferred' };
}

export interface PresentationDefinition {
  id?: string;
  format?: Formats;
  input_descriptors: InputDescriptor[];
}

const violated = (reason: string): Refusal =>
  new Refusal('presentation_submission_constraint_violated', reason);

/** The algorithms of ours that a format object lists; undefined if it has no such list. */
export function listedAlgorithms(
  formats: Formats | undefined,
  list: AlgorithmList,
): SignatureAlgorithm[] | undefined {
  const [older, newer] = [formats?.['vc+sd-jwt']?.[list], formats?.['dc+sd-jwt']?.[list]];
  if (!older && !newer) return undefined;
  return [...(older ?? []), ...(newer ?? [])].flatMap((name) => signatureAlgorithm(name) ?? []);
}

/** The definition as wallets see it: they must not choose an algorithm that would then be refused. */
export function withVerifiedAlgorithms(definition: PresentationDefinition): PresentationDefinition {
  const shown = structuredClone(definition);
  const formats = [
    shown.format,
    ...shown.input_descriptors.flatMap(({ format, constraints }) => [format, constraints.format]),
  ];
  for (const lists of formats.flatMap((format) => Object.values(format ?? {}))) {
    for (const list of ALGORITHM_LISTS) lists[list] &&= lists[list].filter(signatureAlgorithm);
  }
  return shown;
}

/** A descriptor narrows the definition's lists, so an algorithm must be in each list that there is. */
export function descriptorAlgorithms(
  definition: PresentationDefinition,
  { format, constraints }: InputDescriptor,
  list: AlgorithmList,
): SignatureAlgorithm[] | undefined {
  const [first, ...others] = [definition.format, format, constraints.format]
    .map((formats) => listedAlgorithms(formats, list))
    .filter((algorithms) => algorithms !== undefined);
  return first?.filter((algorithm) => others.every((algorithms) => algorithms.includes(algorithm)));
}

/** Refuses a credential whose claims break the descriptor's fields. Returns where the claims that meet them are. */
export function matchFields(
  { constraints }: InputDescriptor,
  { indexedClaims }: Credential,
): ClaimLocation[] {
  return (constraints.fields ?? []).flatMap(({ path, optional, filter }) => {
    const candidates = path.map((alternative) => selectByJsonPath(indexedClaims, alternative));
    for (const nodes of candidates) {
      const passing = nodes.filter(({ value }) => !filter || passesFilter(value, filter));
      if (passing.length > 0) return passing.map(({ location }) => location);
    }
    const claim = `the claim ${path.slice(0, 10).join(' or ')}`;
    // An optional claim may be left out, but one that is there must pass the filter.
    if (candidates.some((nodes) => nodes.length > 0))
      throw violated(`${claim} does not pass the filter ${quote(filter)}`);
    if (!optional) throw violated(`${claim} is not disclosed`);
    return [];
  });
}

/** The types of a credential that the descriptors' filters ask for, in `vct` or in `aka_vcts`. */
export function typesFilteredBy(
  descriptors: readonly InputDescriptor[],
  { type: vct, otherTypes }: Credential,
): string[] {
  if (otherTypes.length === 0) return [vct];
  const types = descriptors
    .flatMap(({ constraints }) => constraints.fields ?? [])
    .flatMap(({ path, filter }) =>
      path
        .flatMap((alternative) => selectByJsonPath({ vct, aka_vcts: otherTypes }, alternative))
        .filter(({ value, location }) => location.length > 0 && filter && passesFilter(value, filter)),
    )
    .flatMap(({ value }) => value as string | string[]);
  return [...new Set(types)];
}

/** Refuses a presentation that does not satisfy all the descriptors that it is given for. Returns what they ask for. */
export function checkInputDescriptors(
  definition: PresentationDefinition,
  descriptors: readonly InputDescriptor[],
  credential: Credential,
  keyBindingAlgorithm: SignatureAlgorithm | undefined,
): ClaimLocation[] {
  const used = { 'sd-jwt_alg_values': credential.algorithm, 'kb-jwt_alg_values': keyBindingAlgorithm };
  for (const list of ALGORITHM_LISTS) {
    const lists = descriptors.map((descriptor) => descriptorAlgorithms(definition, descriptor, list));
    if (lists.some((algorithms) => algorithms?.every((algorithm) => algorithm !== used[list]))) {
      throw violated(`its algorithm ${quote(used[list])} is not in the definition's ${list}`);
    }
  }
  const asked = descriptors.flatMap((descriptor) => matchFields(descriptor, credential));
  if (!descriptors.some(({ constraints }) => constraints.limit_disclosure === 'required')) return asked;
  const surplus = credential.disclosures.find(
    ({ location }) => !asked.some((path) => isOnPath(location, path)),
  );
  if (surplus) {
    throw violated(
      `it discloses ${quote(surplus.location)}, which no field asks for, and limit_disclosure is required`,
    );
  }
  return asked;
}
