// The claims that a type names, in its schema or in its descriptions for wallets.
import type { CredentialType } from '@svc-trust/client';
import { isArray, isObject, type JsonObject, resolvePointer } from '@svc-trust/encoding';
import type { Kind } from '../spreadsheet/cell-values';

export interface Claim {
  path: string[];
  kind: Kind;
  /** What else a header may call it. */
  labels: string[];
}

const MAX_DEPTH = 6;

const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});
const listOf = (value: unknown): unknown[] => (isArray(value) ? value : value === undefined ? [] : [value]);
const textsIn = (values: unknown[]): string[] => values.filter((value) => typeof value === 'string');

/** A part of a schema, with all that it refers to or lets choose from. */
function expand(root: JsonObject, parts: unknown[], found = new Set<JsonObject>()): JsonObject[] {
  for (const part of parts.filter(isObject)) {
    if (found.has(part)) continue;
    found.add(part);
    const { $ref, allOf, anyOf, oneOf, then, else: otherwise } = part;
    const referred = typeof $ref === 'string' ? resolvePointer(root, $ref) : undefined;
    expand(root, [referred, allOf, anyOf, oneOf, then, otherwise].flatMap(listOf), found);
  }
  return [...found];
}

function kindOf(root: JsonObject, parts: JsonObject[], isItem = false): Kind {
  const types = parts.flatMap(({ type, enum: values, const: only }) =>
    type === undefined ? [...listOf(values), ...listOf(only)].map((value) => typeof value) : listOf(type),
  );
  if (parts.some(({ format }) => format === 'date')) return 'date';
  if (parts.some(({ format }) => format === 'date-time')) return 'time';
  if (types.includes('string')) return 'text';
  if (types.includes('array') && !isItem)
    return {
      listOf: kindOf(
        root,
        expand(
          root,
          parts.map(({ items }) => items),
        ),
        true,
      ),
    };
  const plain = (['number', 'integer', 'boolean'] as const).find((type) => types.includes(type));
  return plain ?? (types.includes('object') || types.includes('array') ? 'json' : 'text');
}

function inSchema(root: JsonObject, parts: JsonObject[], parent: string[]): Claim[] {
  const members = parts.map(({ properties }) => objectOf(properties));
  const names = new Set([
    ...members.flatMap(Object.keys),
    ...textsIn(parts.flatMap(({ required }) => listOf(required))),
  ]);
  return [...names].flatMap((name) => {
    const [path, own] = [
      [...parent, name],
      expand(
        root,
        members.map((member) => member[name]),
      ),
    ];
    const inner = path.length < MAX_DEPTH ? inSchema(root, own, path) : [];
    const kind = inner.length > 0 ? 'json' : kindOf(root, own);
    return [{ path, kind, labels: textsIn(own.map(({ title }) => title)) }, ...inner];
  });
}

/** The list of OpenID4VCI 1.0, or the map of its drafts. */
function inDescriptions(descriptions: unknown): Claim[] {
  const entries = isObject(descriptions)
    ? Object.entries(descriptions).map(([path, entry]) => ({ path, ...objectOf(entry) }))
    : listOf(descriptions);
  return entries.filter(isObject).flatMap(({ path: given, display }) => {
    const path = listOf(given);
    const labels = textsIn(listOf(display).map((entry) => objectOf(entry).name));
    return textsIn(path).length === path.length ? { path: textsIn(path), kind: 'text', labels } : [];
  });
}

export function claimsOf(type: CredentialType): Claim[] {
  const schema = objectOf(type.issuance?.schema);
  const claims = inSchema(schema, expand(schema, [schema]), []);
  for (const described of inDescriptions(objectOf(type.credential_metadata).claims ?? type.claims)) {
    // An mdoc's descriptions start with the namespace, which its schema may leave out.
    const paths = [described.path, ...(type.doctype ? [described.path.slice(1)] : [])].map(String);
    const known = claims.find(({ path }) => paths.includes(String(path)));
    if (known) known.labels.push(...described.labels);
    else claims.push(described);
  }
  if (!type.doctype) return claims;
  const typed = objectOf(type.issuance?.element_types);
  for (const claim of claims.filter(({ kind }) => kind === 'text')) {
    const [first = '', element = first] = claim.path;
    const given = objectOf(typed[first])[element] ?? typed[element];
    claim.kind = given === 'full-date' ? 'date' : given === 'tdate' ? 'time' : 'text';
  }
  const namespaces = new Set(claims.flatMap(({ path }) => (path.length > 1 ? path[0] : [])));
  const [only = ''] = namespaces;
  // With one namespace, the issuer takes the elements without it.
  return namespaces.size === 1 && only.includes('.')
    ? claims.flatMap(({ path, ...claim }) =>
        String(path) === only ? [] : { ...claim, path: path[0] === only ? path.slice(1) : path },
      )
    : claims;
}
