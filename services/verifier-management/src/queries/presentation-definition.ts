import {
  compileJsonPath,
  compilePattern,
  type FieldFilter,
  isSdJwtVcFormat,
  JSON_TYPES,
  type PresentationDefinition,
  SD_JWT_VC_FORMATS,
} from '@svc-trust/credentials';
import { isObject, signatureAlgorithm } from '@svc-trust/crypto';
import { annotatedFields, parsed, refuseRepeats } from '@svc-trust/runtime';
import { z } from 'zod';
import { MAX_CLAIMS_PER_QUERY, MAX_CREDENTIAL_QUERIES } from './dcql-query';

const compiling = (compile: (text: string) => unknown): z.ZodType<string> =>
  parsed((text) => {
    compile(text);
    return text;
  });

const algorithms = z
  .array(z.string())
  .refine(
    (names) => names.some(signatureAlgorithm),
    'must hold an algorithm that is supported: ES256 or Ed25519',
  );

const formats = z.record(
  z.string().refine(isSdJwtVcFormat, `this format is not supported; use ${SD_JWT_VC_FORMATS.join(' or ')}`),
  annotatedFields(
    { 'sd-jwt_alg_values': algorithms.optional(), 'kb-jwt_alg_values': algorithms.optional() },
    ['alg', 'proof_type'],
  ),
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
  pattern: compiling(compilePattern).optional(),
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
    const stranger = Object.keys(given).find(
      (name) => given[name] !== null && !Object.hasOwn(keywords, name) && !FILTER_ANNOTATIONS.includes(name),
    );
    const message = `this verifier cannot enforce it; a filter takes ${Object.keys(keywords).join(', ')}`;
    if (stranger !== undefined) context.addIssue({ code: 'custom', path: [stranger], message });
    // Elsewhere null means absent, which here would quietly drop a constraint.
    if (given.const === null) {
      context.addIssue({
        code: 'custom',
        path: ['const'],
        message: 'null is ambiguous; leave const out, or use "type": "null"',
      });
    }
  })
  .pipe(annotatedFields(keywords));

const field = annotatedFields(
  {
    path: z.array(compiling(compileJsonPath)).min(1).max(20),
    optional: z.boolean().optional(),
    filter: filter.optional(),
  },
  ['predicate'],
);

const inputDescriptor = annotatedFields(
  {
    id: z.string().min(1).max(200),
    format: formats.optional(),
    constraints: annotatedFields(
      {
        format: formats.optional(),
        fields: z.array(field).max(MAX_CLAIMS_PER_QUERY).optional(),
        limit_disclosure: z.enum(['required', 'preferred']).optional(),
      },
      ['statuses', 'subject_is_issuer', 'is_holder', 'same_subject'],
    ),
  },
  ['schema'],
);

export const presentationDefinition: z.ZodType<PresentationDefinition> = annotatedFields(
  {
    id: z.string().min(1).optional(),
    format: formats.optional(),
    input_descriptors: z.array(inputDescriptor).min(1).max(MAX_CREDENTIAL_QUERIES),
  },
  ['submission_requirements', 'frame'],
).superRefine(({ input_descriptors: descriptors }, context) => {
  refuseRepeats(
    descriptors.map(({ id }) => id),
    (index) => ['input_descriptors', index, 'id'],
    context,
  );
});
