import { distance } from 'fastest-levenshtein';

const MAX_NAME_LENGTH = 100;
const simplify = (name: string): string => name.slice(0, MAX_NAME_LENGTH).toLowerCase().replace(/[_-]/g, '');

/** The known name most like `name`. Case and separators cost nothing: `dcqlQuery` is at 0 from `dcql_query`. */
export function nearest(
  name: string,
  known: readonly string[],
): { name: string; distance: number } | undefined {
  return known
    .map((candidate) => ({ name: candidate, distance: distance(simplify(name), simplify(candidate)) }))
    .sort((one, other) => one.distance - other.distance)[0];
}

/** The known name of which `name` is most likely a misspelling. */
export function misspelt(name: string, known: readonly string[]): string | undefined {
  const best = nearest(name, known);
  return best && best.distance <= Math.min(2, Math.floor(best.name.length / 4)) ? best.name : undefined;
}
