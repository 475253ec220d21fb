import { unescape } from 'node:querystring';
import { type JSONVisitor, visit } from 'jsonc-parser';
import { FormatError } from './errors';

export type JsonObject = Record<string, unknown>;

export const MAX_JSON_NESTING = 32;
// As many as 1 MiB of JSON can hold. Each takes about 60 bytes of heap, so some MiB of them would fill it.
const MAX_JSON_CONTAINERS = 2 ** 19;

/** A text or a body beyond this may be large only through long strings, such as images. */
export const MAX_DENSE_BYTES = 6 * 1024 * 1024;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function isArray(value: unknown): value is unknown[] {
  return Array.isArray(value);
}

export function isStringArray(value: unknown): value is string[] {
  return isArray(value) && value.every((item) => typeof item === 'string');
}

/** Parses foreign JSON. `what` names it in the error, which never repeats the text: it may be a secret. */
export function parseJson(text: string, what: string): unknown {
  checkContainerCount(text, what);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    refuseInvalidJson(text, what);
  }
  checkLimits(value, MAX_JSON_NESTING, what);
  return value;
}

export function parseJsonObject(text: string, what: string): JsonObject {
  const value = parseJson(text, what);
  if (!isObject(value)) throw new FormatError(`${what} must be a JSON object`);
  return value;
}

/** Before parsing, so brackets in strings count too. */
function checkContainerCount(text: string, what: string): void {
  if (text.length <= 2 * MAX_JSON_CONTAINERS) return;
  const [marks, counted] = text.length > MAX_DENSE_BYTES ? ['[{,', 'values'] : ['[{', 'arrays and objects'];
  if (countMarks(text, marks, MAX_JSON_CONTAINERS) > MAX_JSON_CONTAINERS)
    throw new FormatError(`${what} exceeds the limit of ${MAX_JSON_CONTAINERS} JSON ${counted}`);
}

/** How often any of these characters stands in the text. It stops counting just beyond `limit`. */
export function countMarks(text: string | Buffer, marks: string, limit: number): number {
  let count = 0;
  for (const mark of marks) {
    for (let at = text.indexOf(mark); at !== -1 && count <= limit; at = text.indexOf(mark, at + 1)) count++;
  }
  return count;
}

/** JSON.parse gives the place of a fault only in its wording, so a second parser looks for it. */
function refuseInvalidJson(text: string, what: string): never {
  const invalid = (hint: string): FormatError => new FormatError(`${what} is not valid JSON${hint}`);
  if (text.trim() === '') throw invalid(' (it is empty)');
  if (text.trimStart().startsWith('```')) throw invalid(' (remove the Markdown fence around it)');
  let depth = 0;
  // That parser is recursive.
  const enter = (): void => {
    if (++depth > MAX_JSON_NESTING) throw nestedTooDeep(what);
  };
  const leave = (): void => {
    depth--;
  };
  const visitor: JSONVisitor = {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onError: (_code, _offset, _length, line, column) => {
      throw invalid(` (at line ${line + 1}, column ${column + 1})`);
    },
  };
  visit(text, visitor, { disallowComments: true });
  throw invalid('');
}

function nestedTooDeep(what: string): FormatError {
  return new FormatError(`${what} exceeds the JSON nesting limit of ${MAX_JSON_NESTING} levels`);
}

function checkLimits(value: unknown, levelsLeft: number, what: string): void {
  // 1e999 parses as Infinity and would be written back as null.
  if (typeof value === 'number' && !Number.isFinite(value)) {
    throw new FormatError(`${what} holds a number that is out of range`);
  }
  if (typeof value !== 'object' || value === null) return;
  if (levelsLeft === 0) throw nestedTooDeep(what);
  for (const member of isArray(value) ? value : Object.values(value))
    checkLimits(member, levelsLeft - 1, what);
}

/** Assigns a member whose name is foreign: `__proto__` becomes data like any other name. */
export function setMember(target: JsonObject, name: string, value: unknown): void {
  if (name !== '__proto__') target[name] = value;
  else Object.defineProperty(target, name, { value, enumerable: true, writable: true, configurable: true });
}

export function getMember(source: JsonObject, name: string): unknown {
  return Object.hasOwn(source, name) ? source[name] : undefined;
}

/** The names in a JSON Pointer such as `/a/b`. */
export const pointerSteps = (pointer: string): string[] =>
  pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));

/** What a JSON Pointer in the form of a fragment, such as `#/$defs/name`, leads to. Undefined if nothing. */
export function resolvePointer(document: unknown, fragment: string): unknown {
  const pointer = unescape(fragment);
  return pointerSteps(pointer).reduce<unknown>(
    (at, step) => (isArray(at) ? at[Number(step)] : isObject(at) ? getMember(at, step) : undefined),
    /^#(\/|$)/.test(pointer) ? document : undefined,
  );
}
