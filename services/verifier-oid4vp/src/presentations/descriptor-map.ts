import { type InputDescriptor, Refusal, refuseAs, SD_JWT_VC_FORMATS } from '@svc-trust/credentials';
import { FormatError, parseJson, quote } from '@svc-trust/encoding';
import { validate } from '@svc-trust/validation';
import * as z from 'zod';
import type { ExchangeSubmission } from '../submissions/read-submission';

const schema = z.object({
  presentation_submission: z.object({
    id: z.string().min(1),
    definition_id: z.string().nullish(),
    descriptor_map: z
      .array(
        z.object({
          id: z.string(),
          format: z.enum(SD_JWT_VC_FORMATS),
          path: z.string().regex(/^\$(\[\d{1,3}\])?$/, 'must be $ or $[<index>]'),
          path_nested: z.object({ path: z.literal('$') }).nullish(),
        }),
      )
      .min(1)
      .max(1000),
  }),
});

/** For each presentation, the input descriptors that the wallet says it satisfies; or why that cannot be told. */
export function readDescriptorMap(
  submission: ExchangeSubmission,
  definitionId: string,
): InputDescriptor[][] | Refusal {
  try {
    return refuseAs('invalid_presentation_submission', () => assignDescriptors(submission, definitionId));
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}

function decode(sent: unknown): unknown {
  if (typeof sent !== 'string') return sent;
  // Some wallets quote with apostrophes.
  return parseJson(sent.includes('"') ? sent : sent.replaceAll("'", '"'), 'presentation_submission');
}

function assignDescriptors(
  { definition, presentations, presentationSubmission }: ExchangeSubmission,
  definitionId: string,
): InputDescriptor[][] {
  const sent = validate(
    schema,
    { presentation_submission: decode(presentationSubmission) },
    '',
  ).presentation_submission;
  if ((sent.definition_id ?? definitionId) !== definitionId) {
    throw new FormatError(
      `presentation_submission.definition_id: is ${quote(sent.definition_id)}, not ${quote(definitionId)}`,
    );
  }
  const assigned = presentations.map(() => new Set<InputDescriptor>());
  for (const [index, { id, path }] of sent.descriptor_map.entries()) {
    const field = `presentation_submission.descriptor_map[${index}]`;
    const descriptor = definition.input_descriptors.find((candidate) => candidate.id === id);
    if (!descriptor)
      throw new FormatError(`${field}.id: the definition has no input descriptor ${quote(id)}`);
    const target =
      path === '$' ? presentations.length === 1 && assigned[0] : assigned[Number(path.slice(2, -1))];
    if (!target)
      throw new FormatError(
        `${field}.path: ${path} is not one of the ${presentations.length} presentations in vp_token`,
      );
    target.add(descriptor);
  }
  const stray = assigned.findIndex(({ size }) => size === 0);
  if (stray >= 0)
    throw new FormatError(`presentation_submission.descriptor_map: no entry points at presentation ${stray}`);
  return assigned.map((descriptors) => [...descriptors]);
}
