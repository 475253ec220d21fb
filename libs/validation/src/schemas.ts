import { claimsPathFrom } from '@svc-trust/credentials';
import {
  FormatError,
  isArray,
  isObject,
  type JsonObject,
  MAX_JSON_NESTING,
  quote,
} from '@svc-trust/encoding';
import * as z from 'zod';
import { describedAs } from './json-schema';
import { misspelt, nearest } from './nearest';
import { explain, MAX_FAULTS } from './validate';

type Shape = Record<string, z.ZodType>;
type Fields<Of extends Shape> = z.ZodType<z.output<z.ZodObject<Of>>>;

const MAX_UNKNOWN_FIELDS = 100;

const ITEMS_AT_ONCE = 1000;

const isLong = (value: unknown): value is unknown[] => isArray(value) && value.length > ITEMS_AT_ONCE;

/** zod describes every faulty item, which for a megabyte of them holds up the whole process for seconds. */
function upToFirstFaults(value: unknown, shape: Shape, name: string): unknown {
  if (!isLong(value) || !Object.hasOwn(shape, name)) return value;
  const passes = (items: unknown[]): boolean => shape[name]?.safeParse(items).success === true;
  for (let end = ITEMS_AT_ONCE; end < value.length; end += ITEMS_AT_ONCE)
    if (!passes(value.slice(end - ITEMS_AT_ONCE, end)))
      // A rule about the whole array can fail a part of it. Only what will be refused may be cut short.
      return passes(value.slice(0, end)) ? value : value.slice(0, end);
  return value;
}

const nullKeepers = new WeakSet<z.ZodType>();

/** For a field whose null says something, and does not count as absent. */
export function keepingNull<Schema extends z.ZodType>(schema: Schema): Schema {
  nullKeepers.add(schema);
  return schema;
}

/** An object whose null members count as absent. `objection` says what is wrong with a name outside the shape. */
function objectWith<Of extends Shape>(
  shape: Of,
  objection: (name: string, value: unknown) => string | undefined,
): Fields<Of> {
  const known = z.looseObject(shape);
  // One step and not a pipe, so that a misspelt name is reported together with the faults of the other fields.
  const schema = z.unknown().transform((input, context) => {
    const members = isObject(input) ? Object.entries(input) : [];
    const present = members.filter(
      ([name, value]) => value !== null || nullKeepers.has(shape[name] as z.ZodType),
    );
    const isAsGiven = present.length === members.length && !present.some(([, value]) => isLong(value));
    const given = isAsGiven
      ? input
      : Object.fromEntries(present.map(([name, value]) => [name, upToFirstFaults(value, shape, name)]));
    const unknownFields = members.filter(([name]) => !Object.hasOwn(shape, name));
    for (const [index, [name, value]] of unknownFields.entries()) {
      if (index === MAX_UNKNOWN_FIELDS) {
        context.addIssue({
          code: 'custom',
          message: `exceeds the limit of ${MAX_UNKNOWN_FIELDS} unknown fields`,
        });
        break;
      }
      const message = objection(name, value);
      if (message) context.addIssue({ code: 'custom', path: [name], message });
    }
    const result = known.safeParse(given, { error: explain });
    for (const { path, message } of result.error?.issues.slice(0, MAX_FAULTS + 1) ?? [])
      context.addIssue({ code: 'custom', path, message });
    return result.data;
  });
  return describedAs(schema, z.object(shape)) as Fields<Of>;
}

/** An object of a management or authoring body: an unknown field is refused. */
export function fields<Of extends Shape>(shape: Of): Fields<Of> {
  return objectWith(shape, (name) => {
    const best = nearest(name, Object.keys(shape));
    return best
      ? `unknown field; the nearest known one is ${best.name}`
      : 'unknown field; none is taken here';
  });
}

/**
 * An object inside a query, where unknown members are annotations and are kept. A misspelt constraint is no
 * annotation, and nor is one of `unenforced`: nobody must believe that it is being checked.
 */
export function annotatedFields<Of extends Shape>(
  shape: Of,
  unenforced: readonly string[] = [],
  spellChecked: readonly string[] = Object.keys(shape),
): Fields<Of> {
  return objectWith(shape, (name, value) => {
    if (value === null) return undefined;
    if (unenforced.includes(name))
      return `this service cannot enforce it here; it takes ${Object.keys(shape).join(', ')}`;
    const meant = misspelt(name, spellChecked);
    return meant && `unknown field; the nearest known one is ${meant}`;
  });
}

/** An object whose null members count as absent, and whose unknown members are all kept. */
export function openFields<Of extends Shape>(shape: Of): z.ZodType<z.output<z.ZodObject<Of>> & JsonObject> {
  return objectWith(shape, () => undefined);
}

/** A value that goes through a parser, whose FormatError becomes the field's fault. */
export function parsedFrom<Given, Value>(
  given: z.ZodType<Given>,
  parser: (value: Given) => Value,
): z.ZodType<Value> {
  return given.transform((value, context) => {
    try {
      return parser(value);
    } catch (error) {
      if (!(error instanceof FormatError)) throw error;
      context.addIssue({ code: 'custom', message: error.message });
      return z.NEVER;
    }
  });
}

export function parsed<Value>(parser: (text: string) => Value): z.ZodType<Value> {
  return parsedFrom(z.string(), parser);
}

/** Claim data, taken exactly as it is. */
export const anyObject = z
  .custom<JsonObject>(isObject, {
    error: ({ input }) => (input === undefined ? 'is required' : 'must be an object'),
  })
  .meta({ id: 'JsonObject', type: 'object', additionalProperties: true });

/** A claims path pointer, as OpenID4VP and OpenID4VCI define it. */
export const claimsPath = z
  .array(z.union([z.string(), z.int().nonnegative(), z.null()], 'must be a name, an index from 0, or null'), {
    error: ({ input }) =>
      typeof input === 'string'
        ? `must be an array of names, such as ${quote(claimsPathFrom(input))}`
        : undefined,
  })
  .min(1)
  .max(MAX_JSON_NESTING);

export const displayText = z.string().trim().min(1).max(200);

export const didText = parsed((text) => {
  const did = text.trim();
  if (/^did:[a-z0-9]+:[\w.:%-]{1,2000}$/.test(did)) return did;
  throw new FormatError(
    `${quote(text)} is not a DID${did.includes('#') ? '; leave out the "#" and the key name' : ''}`,
  );
});

// The grammar of RFC 5646 section 2.1, without the irregular tags that it keeps only for history.
const LANGUAGE_TAG = new RegExp(
  '^(?:(?:[a-z]{2,3}(?:-[a-z]{3}){0,3})(?:-[a-z]{4})?(?:-(?:[a-z]{2}|\\d{3}))?(?:-(?:[a-z\\d]{5,8}|\\d[a-z\\d]{3}))*' +
    '(?:-[a-wyz\\d](?:-[a-z\\d]{2,8})+)*(?:-x(?:-[a-z\\d]{1,8})+)?|x(?:-[a-z\\d]{1,8})+)$',
  'i',
);

export const isLanguageTag = (text: string): boolean => text.length <= 100 && LANGUAGE_TAG.test(text);

export const languageTag = z
  .string()
  .refine(isLanguageTag, 'must be a language tag (RFC 5646), such as de or de-CH');

/** Texts by language tag, with one under "default". */
export const translations = z
  .record(
    z
      .string()
      .refine(
        (key) => key === 'default' || isLanguageTag(key),
        'must be "default" or a language tag (RFC 5646)',
      ),
    z.string().regex(/\S/, 'must not be blank'),
  )
  .refine((texts) => 'default' in texts, 'needs a text under "default"');

const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d(?:[.,]\d{1,12})?)?(Z|[+-]\d\d(?::?\d\d)?)?$/i;

const zonedTime = z.iso.datetime({ offset: true });

export const isoTime = parsed((text) => {
  const [, day, minute, second = ':00', zone] = ISO_TIME.exec(text.trim()) ?? [];
  const example = 'such as 2030-01-31T12:00:00Z';
  if (day && !zone) throw new FormatError(`${quote(text)} is ambiguous: it needs a time zone, ${example}`);
  const offset = zone
    ?.toUpperCase()
    .replace(/^([+-]\d\d):?(\d\d)?$/, (_, hours: string, minutes?: string) => `${hours}:${minutes ?? '00'}`);
  const time = `${day ?? ''}T${minute ?? ''}${second.replace(',', '.')}${offset ?? ''}`;
  // Date.parse alone would turn 30 February into a day in March.
  if (zonedTime.safeParse(time).success && /^\d{4}-/.test(new Date(time).toISOString()))
    return new Date(time);
  throw new FormatError(`${quote(text)} is not an ISO 8601 date and time up to the year 9999, ${example}`);
}).meta({ format: 'date-time' });

/** Reports the second use of each value under `path(index)`. */
export function refuseRepeats(
  values: readonly (string | undefined)[],
  path: (index: number) => PropertyKey[],
  context: z.RefinementCtx,
): void {
  const seen = new Set<string>();
  for (const [index, value] of values.entries()) {
    if (value === undefined) continue;
    if (seen.has(value))
      context.addIssue({ code: 'custom', path: path(index), message: `${quote(value)} is used twice` });
    seen.add(value);
  }
}
