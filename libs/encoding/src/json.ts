import { FormatError } from './errors';

export type JsonObject = Record<string, unknown>;

export const MAX_JSON_NESTING = 32;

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
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new FormatError(`${what} is not valid JSON${locateFault(text, String(error))}`);
  }
  checkLimits(value, MAX_JSON_NESTING, what);
  return value;
}

export function parseJsonObject(text: string, what: string): JsonObject {
  const value = parseJson(text, what);
  if (!isObject(value)) throw new FormatError(`${what} must be a JSON object`);
  return value;
}

function locateFault(text: string, engineMessage: string): string {
  if (text.trim() === '') return ' (it is empty)';
  if (text.trimStart().startsWith('```')) return ' (remove the Markdown fence around it)';
  const position = /at position (\d+)/.exec(engineMessage)?.[1];
  if (position === undefined) return '';
  const lines = text.slice(0, Number(position)).split('\n');
  return ` (at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1})`;
}

function checkLimits(value: unknown, levelsLeft: number, what: string): void {
  // 1e999 parses as Infinity and would be written back as null.
  if (typeof value === 'number' && !Number.isFinite(value)) {
    throw new FormatError(`${what} holds a number that is out of range`);
  }
  if (typeof value !== 'object' || value === null) return;
  if (levelsLeft === 0) {
    throw new FormatError(`${what} exceeds the JSON nesting limit of ${MAX_JSON_NESTING} levels`);
  }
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
