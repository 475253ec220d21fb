import { createContext, Script } from 'node:vm';
import { compilePattern } from '@svc-trust/credentials';
import { FormatError, type JsonObject, messageOf, pointerSteps } from '@svc-trust/encoding';
import { Ajv, type ErrorObject, type Options } from 'ajv';
import formats from 'ajv-formats';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { checkReferences } from './schema-references';

/** The message follows the claim's name. It never repeats a value, which may be personal. */
export interface ClaimFault {
  path: string[];
  message: string;
}

export type ClaimsCheck = (claims: JsonObject) => ClaimFault[];

export const describeFault = ({ path, message }: ClaimFault): string =>
  `${path.join('.') || 'the claims'} ${message}`;

const TIME_LIMIT_MS = 1000;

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
  // The check for that overlap would run the schema's patterns outside RE2.
  allowMatchingProperties: true,
  // 5.3 is no exact multiple of 0.1 in binary.
  multipleOfPrecision: 9,
  logger: false,
  code: { regExp },
};

// Compiling a meta-schema costs more than most schemas do, so all types share it.
const DIALECTS = {
  draft7: { Compiler: Ajv, metaSchema: new Ajv(OPTIONS) },
  current: { Compiler: Ajv2020, metaSchema: new Ajv2020(OPTIONS) },
};

const [timed, call] = [createContext({}), new Script('task()')];

/** Keywords such as uniqueItems, or a choice that recurs, can take far more than linear time. */
function withinTimeLimit<Result>(task: () => Result): Result {
  try {
    return call.runInContext(Object.assign(timed, { task }), { timeout: TIME_LIMIT_MS }) as Result;
  } catch (error) {
    const { code, name } = error as { code?: string; name?: string };
    if (code === 'ERR_SCRIPT_EXECUTION_TIMEOUT')
      throw new FormatError(`the schema exceeds the limit of ${TIME_LIMIT_MS} ms`);
    throw name === 'RangeError' ? new FormatError('the schema refers to itself without end') : error;
  } finally {
    timed.task = undefined;
  }
}

function faultOf({ instancePath, keyword, params, message = 'is wrong' }: ErrorObject): ClaimFault {
  const { missingProperty, additionalProperty, unevaluatedProperty } = params as Record<
    string,
    string | undefined
  >;
  const unknownField = additionalProperty ?? unevaluatedProperty;
  const path = pointerSteps(instancePath);
  if (missingProperty !== undefined) return { path: [...path, missingProperty], message: 'is required' };
  if (unknownField !== undefined) return { path: [...path, unknownField], message: 'is not allowed' };
  const allowed = keyword === 'enum' ? JSON.stringify(params.allowedValues) : '';
  return { path, message: allowed && allowed.length < 200 ? `must be one of ${allowed}` : message };
}

/** JSON Schema 2020-12, or draft 7 where `$schema` says so. A `$ref` is never fetched. */
export function compileClaimsSchema(schema: JsonObject): ClaimsCheck {
  const { Compiler, metaSchema } =
    DIALECTS[/draft-07/.test(JSON.stringify(schema.$schema ?? '')) ? 'draft7' : 'current'];
  const ajv = new Compiler({ ...OPTIONS, meta: false, validateSchema: false });
  formats(ajv);
  // The library's own pattern for it backtracks.
  ajv.addFormat('url', (text) => /^(https?|ftp):\/\//i.test(text) && URL.canParse(text));
  try {
    if ('$async' in schema) throw new Error('$async is not supported');
    checkReferences(schema);
    if (!metaSchema.validateSchema(schema))
      throw new Error(metaSchema.errorsText(undefined, { dataVar: '#' }));
    const validate = ajv.compile(schema);
    const check: ClaimsCheck = (claims) =>
      withinTimeLimit(() => {
        const faults = validate(claims) ? [] : (validate.errors ?? []).map(faultOf);
        return [...new Map(faults.map((fault) => [describeFault(fault), fault])).values()];
      });
    // A schema that can check nothing should be refused now, and not at each offer.
    check({});
    return check;
  } catch (error) {
    throw new FormatError(`it is no usable JSON Schema: ${messageOf(error)}`);
  }
}
