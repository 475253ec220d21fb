const CALLS_AT_ONCE = 16;

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** One line that is written over on a terminal. A log gets a line every few seconds, and the last. */
export function progressOf(doing: string, total: number): (done: number) => void {
  const { isTTY } = process.stderr;
  let [shownAt, shown] = [Date.now(), -1];
  return (done) => {
    if (done === shown || (done < total && Date.now() - shownAt < (isTTY ? 100 : 3000))) return;
    [shownAt, shown] = [Date.now(), done];
    process.stderr.write(`${doing}: ${done} of ${total}${isTTY && done < total ? '\r' : '\n'}`);
  };
}

/** Some at a time, with the results in order. After a failure, it starts no more and waits for those under way. */
export async function forEach<Item, Result>(
  doing: string,
  items: readonly Item[],
  task: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const [queue, show] = [items.entries(), progressOf(doing, items.length)];
  const [results, failures]: [Result[], unknown[]] = [[], []];
  let done = 0;
  const work = async (): Promise<void> => {
    for (const [index, item] of queue) {
      if (failures.length > 0) return;
      results[index] = await task(item);
      show(++done);
    }
  };
  await Promise.all(
    Array.from({ length: CALLS_AT_ONCE }, () => work().catch((error: unknown) => failures.push(error))),
  );
  if (failures.length > 0) throw failures[0];
  return results;
}
