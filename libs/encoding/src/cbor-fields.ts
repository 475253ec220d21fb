import { type CborMap, CborTag } from './cbor';
import { FormatError, quote } from './errors';
import { type JsonObject, setMember } from './json';

function expecting<Value>(kind: string, fits: (value: unknown) => value is Value) {
  return (value: unknown, what: string): Value => {
    if (fits(value)) return value;
    throw new FormatError(`${what} ${value === undefined ? 'is missing' : `must be ${kind}`}`);
  };
}

export const cborMap = expecting('a map', (value): value is CborMap => value instanceof Map);
export const cborArray = expecting<unknown[]>('an array', Array.isArray);
export const cborText = expecting('text', (value) => typeof value === 'string');
export const cborBytes = expecting('a byte string', (value) => Buffer.isBuffer(value));
export const cborUint = expecting(
  'a whole number from 0',
  (value): value is number => Number.isSafeInteger(value) && Number(value) >= 0,
);

/** Tag 0. Issuers in the field add fractions of a second. */
export function cborTime(value: unknown, what: string): Date {
  const text = value instanceof CborTag && value.tag === 0 ? value.value : value;
  const isTime = typeof text === 'string' && /^\d{4}-\d\d-\d\dT[\d:.]{8,20}(Z|[+-]\d\d:\d\d)$/.test(text);
  const time = new Date(isTime ? text : NaN);
  if (!Number.isNaN(time.getTime())) return time;
  throw new FormatError(
    `${what} ${value === undefined ? 'is missing' : 'must be a date and time with a zone'}`,
  );
}

/** Tags are dropped, so a date is its text. A byte string becomes base64url, and a number beyond 2^53 its digits. */
export function cborToJson(value: unknown): unknown {
  if (value instanceof CborTag) return cborToJson(value.value);
  if (Buffer.isBuffer(value)) return value.toString('base64url');
  if (typeof value === 'bigint') return String(value);
  if (Array.isArray(value)) return value.map(cborToJson);
  if (!(value instanceof Map)) return value ?? null;
  const object: JsonObject = {};
  for (const [key, member] of value) {
    const name = cborToJson(key);
    if (typeof name !== 'string' && typeof name !== 'number')
      throw new FormatError('a map key must be text, a number or a byte string');
    if (Object.hasOwn(object, name)) throw new FormatError(`a map has two keys that read ${quote(name)}`);
    setMember(object, String(name), cborToJson(member));
  }
  return object;
}
