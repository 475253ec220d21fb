import { FormatError, messageOf, quote } from '@svc-trust/encoding';
import { jsonpath, type JSONPathQuery, type JSONValue } from 'json-p3';
import { LRUCache } from 'lru-cache';
import { type ClaimLocation, UNDISCLOSED } from '../credential/credential';

const MAX_PATH_LENGTH = 500;
const compiled = new LRUCache<string, JSONPathQuery>({ max: 1000 });

/** Compiles the part of RFC 9535 that runs in linear time: no filters, no unions, and one `..` at most. */
export function compileJsonPath(path: string): JSONPathQuery {
  const known = compiled.get(path);
  if (known) return known;
  const refuse = (reason: string): FormatError => new FormatError(`the JSONPath ${quote(path)} ${reason}`);
  if (path.length > MAX_PATH_LENGTH) throw refuse(`exceeds the limit of ${MAX_PATH_LENGTH} characters`);
  let query: JSONPathQuery;
  try {
    query = jsonpath.compile(path);
  } catch (error) {
    throw refuse(`is not valid: ${messageOf(error)}`);
  }
  for (const { selectors } of query.segments) {
    if (selectors.length > 1) throw refuse('has a union; list the alternatives as paths of their own');
    if (selectors[0] instanceof jsonpath.selectors.FilterSelector) {
      throw refuse('has a filter expression; use the field\'s "filter" instead');
    }
  }
  if (query.segments.filter(({ token }) => token.kind === jsonpath.TokenKind.DDOT).length > 1) {
    throw refuse('has more than one ".."');
  }
  compiled.set(path, query);
  return query;
}

export function selectByJsonPath(
  claims: unknown,
  path: string,
): { value: unknown; location: ClaimLocation }[] {
  // The eager query overflows the stack on a long array.
  const nodes = [...compileJsonPath(path).lazyQuery(claims as JSONValue)];
  return nodes.filter(({ value }) => (value as unknown) !== UNDISCLOSED);
}
