import { FormatError, isArray, isObject, type JsonObject, quote, resolvePointer } from '@svc-trust/encoding';

const MAX_EXPANDED_PARTS = 10_000;

/**
 * A reference may lead only into the schema itself. A few that each use the next one twice would make a short schema
 * do the work of a huge one, so its size is counted as if they were written out.
 */
export function checkReferences(schema: JsonObject): void {
  let parts = 0;
  const entered = new Set<unknown>();
  const visit = (part: unknown): void => {
    if (!(isObject(part) || isArray(part)) || entered.has(part)) return;
    if (++parts > MAX_EXPANDED_PARTS)
      throw new FormatError(
        `with each $ref written out, it exceeds the limit of ${MAX_EXPANDED_PARTS} parts`,
      );
    entered.add(part);
    for (const [name, member] of Object.entries(part)) {
      if (typeof member !== 'string') visit(member);
      else if (name === '$ref') visit(targetOf(schema, member));
      else if (name === '$dynamicRef' || name === '$recursiveRef' || (name === '$id' && part !== schema))
        throw new FormatError(`${name} is not supported here; use a $ref such as "#/$defs/name"`);
    }
    entered.delete(part);
  };
  visit(schema);
}

function targetOf(schema: JsonObject, reference: string): unknown {
  const target = resolvePointer(schema, reference);
  if (target !== undefined) return target;
  throw new FormatError(
    `the $ref ${quote(reference)} leads to no part of this schema, as "#/$defs/name" would; nothing is ever fetched`,
  );
}
