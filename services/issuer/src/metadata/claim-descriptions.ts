import { type ClaimsPath, claimsPathFrom, isJsonPath } from '@svc-trust/credentials';
import { isArray, isObject } from '@svc-trust/encoding';
import { annotatedFields, claimsPath, explain, openFields } from '@svc-trust/validation';
import * as z from 'zod';

export const flag = z.union([z.boolean(), z.stringbool()], 'must be true or false');

export const display = z.preprocess(
  (given) => (isObject(given) ? [given] : given),
  z.array(openFields({ name: z.string().optional(), locale: z.string().optional() })),
);
export type Display = z.infer<typeof display>;

export interface ClaimDescription {
  path: ClaimsPath;
  mandatory?: boolean;
  display?: Display;
}

// Some files give a path as one text, with or without the "$." of JSONPath.
const anyPath = z.preprocess((path) => {
  const [only, ...more] = [path].flat();
  return typeof path === 'string' || (isJsonPath(only) && more.length === 0)
    ? claimsPathFrom(String(only))
    : path;
}, claimsPath);

const description = annotatedFields({
  path: anyPath,
  mandatory: flag.optional(),
  display: display.optional(),
});

/**
 * The list of OpenID4VCI 1.0, appendix B.2, or the map of its drafts, from a claim's name to its description or to the
 * claims inside it. Files that were moved from one to the other have mixtures: maps in the list, and paths in the map.
 */
export const claimDescriptions: z.ZodType<ClaimDescription[]> = z.unknown().transform((given, context) => {
  const read = (input: unknown, at: PropertyKey[]): ClaimDescription[] => {
    const { success, data, error } = description.safeParse(input, { error: explain });
    for (const { path, message } of error?.issues ?? [])
      context.addIssue({ code: 'custom', path: [...at, ...path], message });
    return success ? [data] : [];
  };
  const readEntry = (entry: unknown, path: ClaimsPath, at: PropertyKey[]): ClaimDescription[] => {
    if (isArray(entry))
      return entry.flatMap((item, index) => readEntry(item, [...path, null], [...at, index]));
    if (!isObject(entry)) return read(entry ?? { path }, at);
    const members = Object.entries(entry);
    const own = Object.fromEntries(members.filter((member) => !isInnerClaim(member)));
    return [...read({ path, ...own }, at), ...readMap(members.filter(isInnerClaim), path, at)];
  };
  const readMap = (members: Member[], parent: ClaimsPath, at: PropertyKey[]): ClaimDescription[] =>
    members.flatMap(([name, entry]) => readEntry(entry, [...parent, name], [...at, name]));

  if (isObject(given)) return readMap(Object.entries(given), [], []);
  if (!isArray(given)) {
    context.addIssue({
      code: 'custom',
      message: 'must be a list such as [{"path": ["name"], "mandatory": true}]',
    });
    return [];
  }
  return given.flatMap((item, index) => {
    const members = isObject(item) ? Object.entries(item) : [];
    return members.length > 0 && members.every(isInnerClaim)
      ? readMap(members, [], [index])
      : read(item, [index]);
  });
});

type Member = [name: string, value: unknown];

const isInnerClaim = ([name, value]: Member): boolean =>
  name === 'display'
    ? isObject(value) && typeof value.name !== 'string'
    : isObject(value) || (isArray(value) && value.length > 0 && value.every(isObject));
