import { getMember, isArray, isObject, type JsonObject } from '@svc-trust/encoding';
import { type ClaimLocation, UNDISCLOSED } from '../credential/credential';

/** OpenID4VP section 7: a name selects a member, a number an item, and null every item. */
export type ClaimsPath = readonly (string | number | null)[];

/** The values at a path. It is empty if there are none, or if the path does not fit the claims' shape. */
export function selectClaims(claims: unknown, path: ClaimsPath): unknown[] {
  let selected = path.length === 0 ? [] : [claims];
  for (const step of path) {
    if (typeof step === 'string') {
      if (!selected.every(isObject)) return [];
      selected = selected.map((object) => getMember(object, step));
    } else {
      if (!selected.every(isArray)) return [];
      selected = step === null ? selected.flat() : selected.map((array) => array[step]);
    }
    selected = selected.filter((value) => value !== undefined && value !== UNDISCLOSED);
  }
  return selected;
}

/** The claims at these paths, in their places, and nothing else. As in any result, an array closes its gaps. */
export function pickClaims(claims: JsonObject, paths: readonly ClaimsPath[]): JsonObject {
  return (pick(claims, paths) ?? {}) as JsonObject;
}

function pick(value: unknown, paths: readonly ClaimsPath[]): unknown {
  if (paths.length === 0 || value === UNDISCLOSED) return undefined;
  const isWhole = paths.some(({ length }) => length === 0);
  if (!isArray(value) && !isObject(value)) return isWhole ? value : undefined;
  const below = (key: string | number): ClaimsPath[] =>
    isWhole ? [[]] : paths.filter((path) => isOnPath([key], path)).map((path) => path.slice(1));
  const members = [...(isArray(value) ? value.entries() : Object.entries(value))]
    .map(([key, member]) => [key, pick(member, below(key))] as const)
    .filter(([, member]) => member !== undefined);
  if (members.length === 0 && !isWhole) return undefined;
  return isArray(value) ? members.map(([, member]) => member) : Object.fromEntries(members);
}

/** Whether a disclosure leads to the claim at a path, or is a part of it. */
export function isOnPath(location: ClaimLocation, path: ClaimsPath): boolean {
  return location.every(
    (key, depth) =>
      depth >= path.length || path[depth] === key || (path[depth] === null && typeof key === 'number'),
  );
}

/** Whether a step of a claims path is really JSONPath, which a presentation definition uses. */
export const isJsonPath = (step: unknown): step is string => typeof step === 'string' && /^\$[.[]/.test(step);

/** The claims path that someone meant by `$.address.lines[0]` or `address.lines`. */
export function claimsPathFrom(text: string): ClaimsPath {
  const steps = text.replace(/^\$(?=$|[.[])/, '').matchAll(/\[(\d+)\]|\[(['"])(.{0,200}?)\2\]|[^.[\]]+/g);
  return [...steps].map(([whole, index, , quoted]) =>
    index === undefined ? (quoted ?? (whole === '*' ? null : whole)) : Number(index),
  );
}
