/** A JSON text that is written piece by piece. The type parameter only remembers what it holds. */
export type JsonParts<Value> = AsyncGenerator<string, void> & { readonly holds?: Value };

/** An array with one item for each record, between two texts. `write` gives a record's JSON. */
export async function* arrayParts<Stored>(
  chunks: AsyncIterable<Stored[]>,
  write: (stored: Stored) => string,
  [before, after] = ['', ''],
): AsyncGenerator<string, void> {
  let isOpen = false;
  for await (const chunk of chunks) {
    if (chunk.length === 0) continue;
    yield (isOpen ? ',' : `${before}[`) + chunk.map(write).join(',');
    isOpen = true;
  }
  yield `${isOpen ? '' : `${before}[`}]${after}`;
}
