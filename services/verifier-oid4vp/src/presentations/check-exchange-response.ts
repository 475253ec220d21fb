import {
  checkInputDescriptors,
  descriptorAlgorithms,
  type InputDescriptor,
  passAll,
  type PresentationDefinition,
  Refusal,
  typesFilteredBy,
} from '@svc-trust/credentials';
import { type JsonObject, quote } from '@svc-trust/encoding';
import type { ExchangeSubmission } from '../submissions/read-submission';
import { checkPresentation, type Expectation, type SubmissionContext } from './check-presentation';
import { readDescriptorMap } from './descriptor-map';
import { checkResultSize } from './result-size';

type Match = [descriptorId: string, claims: JsonObject];

/** Every input descriptor must be satisfied. Returns the claims by descriptor id. */
export async function checkExchangeResponse(
  submission: ExchangeSubmission,
  context: SubmissionContext,
): Promise<Record<string, JsonObject[]>> {
  const { definition, presentations } = submission;
  const map = readDescriptorMap(submission, definition.id ?? context.verification.id);

  // Presentations are checked even under a broken map, because their faults rank higher.
  const checks = presentations.map((token, index) => async (): Promise<Match[]> => {
    const descriptors = map instanceof Refusal ? [] : (map[index] ?? []);
    const { claims } = await checkPresentation(token, expectationOf(definition, descriptors, index), context);
    return descriptors.map(({ id }) => [id, claims]);
  });
  const checkCompleteness = (): Match[] => {
    if (map instanceof Refusal) throw map;
    const missing = definition.input_descriptors.find(
      (descriptor) => !map.some((assigned) => assigned.includes(descriptor)),
    );
    if (!missing) return [];
    throw new Refusal(
      'presentation_submission_constraint_violated',
      `no presentation is given for the input descriptor ${quote(missing.id)}`,
    );
  };
  const matches = (await passAll([checkCompleteness, ...checks])).flat();
  // A presentation's claims stand once under each of its descriptors.
  checkResultSize(
    matches.map(([, claims]) => claims),
    context,
  );
  return Object.fromEntries(
    definition.input_descriptors.map(({ id }) => [
      id,
      matches.filter(([matched]) => matched === id).map(([, claims]) => claims),
    ]),
  );
}

function expectationOf(
  definition: PresentationDefinition,
  descriptors: InputDescriptor[],
  index: number,
): Expectation {
  const governing = descriptors.length > 0 ? descriptors : definition.input_descriptors;
  return {
    label:
      descriptors.length > 0
        ? `credential ${descriptors.map(({ id }) => quote(id)).join(', ')}`
        : `presentation ${index}`,
    format: 'dc+sd-jwt',
    bindingRequired: true,
    listed: (list) => {
      const lists = governing.map((descriptor) => descriptorAlgorithms(definition, descriptor, list));
      return lists.some(Boolean) ? lists.flatMap((algorithms) => algorithms ?? []) : undefined;
    },
    askedTypes: (credential) => typesFilteredBy(descriptors, credential),
    match: (credential, { algorithm }) =>
      checkInputDescriptors(definition, descriptors, credential, algorithm),
  };
}
