import { FormatError, quote } from '@svc-trust/encoding';
import type * as z from 'zod';

export const MAX_FAULTS = 20;
const TYPE_NAMES: Partial<Record<string, string>> = {
  int: 'a whole number',
  array: 'an array',
  object: 'an object',
  record: 'an object',
  boolean: 'true or false',
};

/** Parses a document, or throws a FormatError that names each faulty field and the cause. */
export function validate<Value>(schema: z.ZodType<Value>, input: unknown, whole: string): Value {
  const result = schema.safeParse(input, { error: explain });
  if (result.success) return result.data;
  const { issues } = result.error;
  const faults = issues
    .slice(0, MAX_FAULTS)
    .map(({ path, message }) => `${showPath(path) || whole}: ${message}`);
  if (issues.length > MAX_FAULTS) faults.push('and more');
  throw new FormatError(faults.join('; '));
}

export function showPath(path: readonly PropertyKey[]): string {
  const steps = path.map((step) => {
    if (typeof step === 'number') return `[${step}]`;
    return /^[\w+#-]{1,100}$/.test(String(step)) ? `.${String(step)}` : `[${quote(String(step))}]`;
  });
  return steps.join('').replace(/^\./, '');
}

/** Words zod's findings for the person who wrote the document. */
export function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return 'is required';
  const unit =
    'origin' in issue && issue.origin === 'array' ? ' items' : issue.origin === 'string' ? ' characters' : '';
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${TYPE_NAMES[issue.expected] ?? `a ${issue.expected}`}`;
    case 'invalid_value':
      return `${quote(issue.input)} is not supported; use ${issue.values.map(String).join(' or ')}`;
    case 'too_small':
      return unit && issue.minimum === 1
        ? 'must not be empty'
        : `must be at least ${String(issue.minimum)}${unit}`;
    case 'too_big':
      return `exceeds the limit of ${String(issue.maximum)}${unit}`;
    case 'invalid_key':
      return issue.issues[0]?.message;
    default:
      return undefined;
  }
}
