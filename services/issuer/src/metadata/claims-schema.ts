import { compilePattern } from '@svc-trust/credentials';
import { FormatError, type JsonObject, messageOf } from '@svc-trust/encoding';
import { Ajv, type ErrorObject, type Options } from 'ajv';
import formats from 'ajv-formats';
import { Ajv2020 } from 'ajv/dist/2020.js';

/** A sentence for each faulty claim. None repeats a value, which may be personal. */
export type ClaimsCheck = (claims: JsonObject) => string[];

/** Claims come from people, so no pattern may take more than linear time on them. */
const regExp = Object.assign(
  (pattern: string) => {
    const expression = compilePattern(pattern);
    // Ajv tells its patterns apart by their text.
    return { test: (text: string) => expression.matcher(text).find(), toString: () => pattern };
  },
  { code: 'RE2' },
);

// A misspelt keyword is refused: nobody must believe that it is being checked.
const OPTIONS: Options = {
  allErrors: true,
  strict: false,
  strictSchema: true,
  logger: false,
  code: { regExp },
};

function describe({ instancePath, params, message = 'is wrong' }: ErrorObject): string {
  const { missingProperty, additionalProperty, unevaluatedProperty } = params as Record<
    string,
    string | undefined
  >;
  const stranger = additionalProperty ?? unevaluatedProperty;
  const steps = instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const claim = [...steps, ...[missingProperty ?? stranger ?? []].flat()].join('.') || 'the claims';
  if (missingProperty !== undefined) return `${claim} is required`;
  return `${claim} ${stranger === undefined ? message : 'is not allowed'}`;
}

/** JSON Schema 2020-12, or draft 7 where `$schema` says so. A `$ref` is never fetched. */
export function compileClaimsSchema(schema: JsonObject): ClaimsCheck {
  const ajv = /draft-07/.test(JSON.stringify(schema.$schema ?? '')) ? new Ajv(OPTIONS) : new Ajv2020(OPTIONS);
  formats(ajv);
  try {
    if ('$async' in schema) throw new Error('$async is not supported');
    const validate = ajv.compile(schema);
    return (claims) => (validate(claims) ? [] : [...new Set(validate.errors?.map(describe))]);
  } catch (error) {
    throw new FormatError(`it is no usable JSON Schema: ${messageOf(error)}`);
  }
}
