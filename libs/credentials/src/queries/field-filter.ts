import { isDeepStrictEqual } from 'node:util';
import { FormatError, isArray, messageOf, quote } from '@svc-trust/encoding';
import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';

export const JSON_TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'] as const;
type JsonType = (typeof JSON_TYPES)[number];

/** The JSON Schema keywords that a presentation definition's filter may use. */
export interface FieldFilter {
  type?: JsonType | JsonType[];
  const?: unknown;
  enum?: unknown[];
  pattern?: string;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
}

const MAX_PATTERN_LENGTH = 500;
const compiled = new LRUCache<string, RE2JS>({
  max: 1000,
  maxSize: 100_000,
  sizeCalculation: (expression) => expression.programSize() + 1,
});

/** RE2 matches in linear time, at the price of lookaround and backreferences. */
export function compilePattern(pattern: string): RE2JS {
  const known = compiled.get(pattern);
  if (known) return known;
  if (pattern.length > MAX_PATTERN_LENGTH) {
    throw new FormatError(`the pattern exceeds the limit of ${MAX_PATTERN_LENGTH} characters`);
  }
  try {
    const expression = RE2JS.compile(RE2JS.translateRegExp(pattern));
    compiled.set(pattern, expression);
    return expression;
  } catch (error) {
    throw new FormatError(
      `the pattern ${quote(pattern)} is not valid RE2, which has no lookaround or backreferences: ${messageOf(error)}`,
    );
  }
}

function hasType(value: unknown, type: JsonType): boolean {
  if (type === 'integer') return Number.isInteger(value);
  return type === (value === null ? 'null' : isArray(value) ? 'array' : typeof value);
}

/** An array with a withheld item equals nothing. */
function isEqual(value: unknown, expected: unknown): boolean {
  return value === expected || isDeepStrictEqual(value, expected);
}

/** Stricter than JSON Schema in one way: there, `minimum: 18` lets the string "12" pass, and a pattern any number. */
export function passesFilter(value: unknown, filter: FieldFilter): boolean {
  const { type, pattern, minimum, maximum, exclusiveMinimum, exclusiveMaximum } = filter;
  const number = typeof value === 'number' ? value : NaN;
  return (
    (type === undefined || [type].flat().some((name) => hasType(value, name))) &&
    (filter.const === undefined || isEqual(value, filter.const)) &&
    (filter.enum === undefined || filter.enum.some((allowed) => isEqual(value, allowed))) &&
    (pattern === undefined || (typeof value === 'string' && compilePattern(pattern).matcher(value).find())) &&
    (minimum === undefined || number >= minimum) &&
    (maximum === undefined || number <= maximum) &&
    (exclusiveMinimum === undefined || number > exclusiveMinimum) &&
    (exclusiveMaximum === undefined || number < exclusiveMaximum)
  );
}
