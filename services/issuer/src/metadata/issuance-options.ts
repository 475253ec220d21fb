// Our own options for a credential type. They are never published.
import { FormatError, isArray, type JsonObject, parseJsonObject, quote } from '@svc-trust/encoding';
import { readTextFile } from '@svc-trust/settings';
import { anyObject, fields, parsedFrom } from '@svc-trust/validation';
import * as z from 'zod';
import { flag } from './claim-descriptions';
import { compileClaimsSchema } from './claims-schema';

export const SIGNER_KINDS = ['did', 'x509'] as const;
export type SignerKind = (typeof SIGNER_KINDS)[number];

const HUNDRED_YEARS_SEC = 3_155_760_000;

const elementType = z.enum(['full-date', 'tdate', 'bytes']);

const claimsSchema = parsedFrom(anyObject, (schema) => {
  const { properties, required } = schema;
  const topNames = [...Object.keys(properties ?? {}), ...(isArray(required) ? required : [])];
  return { check: compileClaimsSchema(schema), topNames, source: schema };
});

const objectOrFile = z.union([anyObject, z.string().min(1)], 'must be an object, or the path of a JSON file');

const readDocument = (given: JsonObject | string): JsonObject =>
  typeof given === 'string' ? parseJsonObject(readTextFile(given), `the file ${quote(given)}`) : given;

const ocaBundle = parsedFrom(objectOrFile, (given) => {
  const bundle = readDocument(given);
  if (isArray(bundle.capture_bases) && bundle.capture_bases.length > 0 && isArray(bundle.overlays))
    return bundle;
  throw new FormatError('it is no OCA bundle: that has the arrays capture_bases and overlays');
});

export const issuanceOptions = fields({
  signer: z.enum(SIGNER_KINDS).optional(),
  schema: claimsSchema.optional(),
  element_types: z
    .record(
      z.string(),
      z.union(
        [elementType, z.record(z.string(), elementType)],
        'must be full-date, tdate or bytes, or a namespace whose elements each have one of these',
      ),
    )
    .optional(),
  validity_seconds: z.int().min(1).max(HUNDRED_YEARS_SEC).optional(),
  revocable: flag.optional(),
  renewable: flag.optional(),
  oca_bundle: ocaBundle.optional(),
  credential_schema: parsedFrom(objectOrFile, readDocument).optional(),
});
export type IssuanceOptions = z.infer<typeof issuanceOptions>;
