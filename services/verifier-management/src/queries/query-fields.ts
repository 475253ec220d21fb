import { annotatedFields } from '@svc-trust/validation';
import type * as z from 'zod';

// Every word with which DCQL, Presentation Exchange or a filter constrains something.
const CONSTRAINTS = `
  credentials credential_sets options required format multiple meta vct_values type_values doctype_value claims
  claim_sets path values require_cryptographic_holder_binding trusted_authorities
  input_descriptors submission_requirements frame schema constraints fields limit_disclosure statuses
  subject_is_issuer is_holder same_subject optional predicate filter alg proof_type sd-jwt_alg_values kb-jwt_alg_values
  const enum pattern minimum maximum exclusiveMinimum exclusiveMaximum
`
  .trim()
  .split(/\s+/);

/** An object of a query. A constraint that it does not take, or one in the wrong place, is never an annotation. */
export function queryFields<Shape extends Record<string, z.ZodType>>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return annotatedFields(shape, CONSTRAINTS);
}
