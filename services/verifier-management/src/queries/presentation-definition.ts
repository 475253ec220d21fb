import {
  compileJsonPath,
  compilePattern,
  type FieldFilter,
  isSdJwtVcFormat,
  JSON_TYPES,
  type PresentationDefinition,
  SD_JWT_VC_FORMATS,
} from '@svc-trust/credentials';
import { signatureAlgorithm } from '@svc-trust/crypto';
import { FormatError, isObject } from '@svc-trust/encoding';
import { anyObject, describedAs, parsed, refuseRepeats } from '@svc-trust/validation';
import * as z from 'zod';
import { MAX_CLAIMS_PER_QUERY, MAX_CREDENTIAL_QUERIES } from './dcql-query';
import { queryFields } from './query-fields';

// A short pattern such as .{1,1000} compiles to thousands of instructions.
const MAX_PATTERN_INSTRUCTIONS = 10_000;

const label = z.string().optional();

/** An object of a definition. Its labels are published, but like any annotation they are not checked. */
function labelledFields<Shape extends Record<string, z.ZodType>>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return describedAs(queryFields(shape), z.object({ id: label, name: label, purpose: label, ...shape }));
}

const jsonPath = parsed((path) => {
  compileJsonPath(path);
  return path;
});

const algorithms = z
  .array(z.string())
  .refine(
    (names) => names.some(signatureAlgorithm),
    'must hold an algorithm that is supported: ES256 or Ed25519',
  );

const formats = describedAs(
  z.record(
    z.string().refine(isSdJwtVcFormat, `this format is not supported; use ${SD_JWT_VC_FORMATS.join(' or ')}`),
    queryFields({ 'sd-jwt_alg_values': algorithms.optional(), 'kb-jwt_alg_values': algorithms.optional() }),
  ),
  anyObject,
);

const keywords = {
  type: z
    .union(
      [z.enum(JSON_TYPES), z.array(z.enum(JSON_TYPES)).min(1)],
      `must be one of ${JSON_TYPES.join(', ')}`,
    )
    .optional(),
  const: z.unknown().optional(),
  enum: z.array(z.unknown()).min(1).max(1000).optional(),
  pattern: z.string().optional(),
  minimum: z.number().optional(),
  maximum: z.number().optional(),
  exclusiveMinimum: z.number().optional(),
  exclusiveMaximum: z.number().optional(),
};
const FILTER_ANNOTATIONS = ['$schema', '$comment', 'title', 'description', 'examples'];

// In a filter every other keyword is a constraint, so none is let through as an annotation.
const filter: z.ZodType<FieldFilter> = z
  .unknown()
  .superRefine((input, context) => {
    const given = isObject(input) ? input : {};
    const constraints = Object.keys(given).filter(
      (name) => given[name] !== null && !FILTER_ANNOTATIONS.includes(name),
    );
    const unknownKeyword = constraints.find((name) => !Object.hasOwn(keywords, name));
    const message = `this service cannot enforce it here; it takes ${Object.keys(keywords).join(', ')}`;
    if (unknownKeyword !== undefined) context.addIssue({ code: 'custom', path: [unknownKeyword], message });
    // null means absent, which would leave this filter with nothing to check.
    if (given.const === null && constraints.length === 0) {
      context.addIssue({
        code: 'custom',
        path: ['const'],
        message: 'null means absent; to ask for null, use "type": "null"',
      });
    }
  })
  .pipe(queryFields(keywords));

const field = labelledFields({
  path: z.array(jsonPath).min(1).max(20),
  optional: z.boolean().optional(),
  filter: describedAs(filter, anyObject).optional(),
});

const inputDescriptor = labelledFields({
  id: z.string().min(1).max(200),
  format: formats.optional(),
  constraints: labelledFields({
    format: formats.optional(),
    fields: z.array(field).max(MAX_CLAIMS_PER_QUERY).optional(),
    limit_disclosure: z.enum(['required', 'preferred']).optional(),
  }),
}).meta({ id: 'InputDescriptor' });

/** Compiling is the costly part of a definition, so this stops at the first fault. */
function checkPatterns(
  { input_descriptors: descriptors }: PresentationDefinition,
  context: z.RefinementCtx,
): void {
  let instructions = 0;
  for (const [descriptorIndex, { constraints }] of descriptors.entries()) {
    for (const [fieldIndex, { filter: { pattern } = {} }] of constraints.fields?.entries() ?? []) {
      try {
        if (pattern !== undefined) instructions += compilePattern(pattern).programSize();
        if (instructions <= MAX_PATTERN_INSTRUCTIONS) continue;
        throw new FormatError(
          `the patterns exceed the limit of ${MAX_PATTERN_INSTRUCTIONS} instructions; use smaller repeat counts`,
        );
      } catch (error) {
        if (!(error instanceof FormatError)) throw error;
        const path = [
          'input_descriptors',
          descriptorIndex,
          'constraints',
          'fields',
          fieldIndex,
          'filter',
          'pattern',
        ];
        context.addIssue({ code: 'custom', path, message: error.message });
        return;
      }
    }
  }
}

export const presentationDefinition: z.ZodType<PresentationDefinition> = labelledFields({
  id: z.string().min(1).optional(),
  format: formats.optional(),
  input_descriptors: z.array(inputDescriptor).min(1).max(MAX_CREDENTIAL_QUERIES),
})
  .superRefine((definition, context) => {
    refuseRepeats(
      definition.input_descriptors.map(({ id }) => id),
      (index) => ['input_descriptors', index, 'id'],
      context,
    );
    checkPatterns(definition, context);
  })
  .meta({
    id: 'PresentationDefinition',
    description: 'Presentation Exchange 2. A constraint that the verifier would not enforce is refused.',
  });
