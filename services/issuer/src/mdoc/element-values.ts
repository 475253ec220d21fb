// JSON has no dates and no bytes, so an element's type says how its value becomes CBOR.
import { fullDate, tdate } from '@svc-trust/credentials';
import { isArray, isObject } from '@svc-trust/encoding';
import { isoTime } from '@svc-trust/validation';
import * as z from 'zod';
import type { ElementType } from './built-in-types';

// With what surrounds an element, this stays within what our own verifier reads.
const MAX_DEPTH = 16;

const day = z.iso.date().transform(fullDate);
const time = isoTime.transform(tdate);

const bytes = z
  .string()
  .transform((text) =>
    text
      .replace(/^data:[^,]*;base64,/, '')
      .replace(/[\r\n]/g, '')
      .trimEnd()
      .replace(/={1,2}$/, ''),
  )
  .refine((text) => !/[^\w+/-]/.test(text) && text.length % 4 !== 1)
  .transform((text) => Buffer.from(text, 'base64'));

const SCALARS: Record<Extract<ElementType, string>, [schema: z.ZodType, expected: string]> = {
  text: [z.string(), 'text'],
  boolean: [z.boolean(), 'true or false'],
  uint: [z.int().min(0), 'a whole number from 0'],
  bytes: [bytes, 'bytes in base64, base64url or a data URL'],
  'full-date': [day, 'a full-date, such as 1990-04-12'],
  tdate: [time, 'a tdate, such as 2030-01-31T12:00:00Z'],
  date: [z.union([day, time]), 'a date, such as 2030-01-31 or 2030-01-31T12:00:00Z'],
};

const isListType = (type: ElementType | undefined): type is readonly [ElementType] => Array.isArray(type);

/** Adds a sentence to `faults` for each value of the wrong type. None repeats the value, which may be personal. */
export function toElementValue(
  value: unknown,
  type: ElementType | undefined,
  path: readonly (string | number)[],
  faults: string[],
): unknown {
  const refuse = (reason: string): null => {
    faults.push(`the element ${path.join('.')} ${reason}`);
    return null;
  };
  if (path.length > MAX_DEPTH) return refuse(`exceeds the limit of ${MAX_DEPTH} levels`);
  if (typeof type === 'string') {
    const [schema, expected] = SCALARS[type];
    return schema.safeParse(value).data ?? refuse(`must be ${expected}`);
  }
  if (isListType(type) && !isArray(value)) return refuse('must be an array');
  if (type && !isListType(type) && !isObject(value)) return refuse('must be an object');
  const inner = (member: unknown, step: string | number): unknown => {
    const memberType = isListType(type)
      ? type[0]
      : type && Object.hasOwn(type, step)
        ? type[step]
        : undefined;
    return toElementValue(member, memberType, [...path, step], faults);
  };
  if (isArray(value)) return value.map(inner);
  return isObject(value)
    ? new Map(Object.entries(value).map(([name, member]) => [name, inner(member, name)]))
    : value;
}
