// A record can take megabytes, and thousands of requests can ask at once. So MongoDB is asked for a record only if it
// is small, and otherwise for its size. The caller then waits until the process has room for that much.
import type { Collection, Document, Filter, FindOptions } from 'mongodb';
import { batchedLookups } from './batched-operations';

/** A request's share of the process's memory. */
export interface MemoryBudget {
  /** Resolves when the request may hold so many bytes of records, in place of those that it held before. */
  reserve(bytes: number): Promise<void>;
}

/** Every request that is under way can hold this much at once. */
export const SMALL_RECORD_BYTES = 16 * 1024;
const CHUNK_BYTES = 1024 * 1024;

const SIZE = { $bsonSize: '$$ROOT' };

export type BoundedLookup<Stored> = (key: string, budget: MemoryBudget) => Promise<Stored | undefined>;

/** As `batchedLookups`. */
export function boundedLookups<Stored extends Document>(
  collection: Collection<Stored>,
  field: string,
  projection?: Document,
): BoundedLookup<Stored> {
  const standIn = { [field]: `$${field}`, withheldBytes: SIZE };
  const stages = [
    ...(projection ? [{ $project: projection }] : []),
    { $replaceWith: { $cond: [{ $gt: [SIZE, SMALL_RECORD_BYTES] }, standIn, '$$ROOT'] } },
  ];
  const lookUp = batchedLookups(collection, field, { stages });
  return async (key, budget) => {
    const found = await lookUp(key);
    if (typeof found?.withheldBytes !== 'number') return found;
    await budget.reserve(found.withheldBytes);
    return (
      (await collection.findOne<Stored>({ [field]: key } as Filter<Stored>, { projection })) ?? undefined
    );
  };
}

/** The matching records in their order, about a megabyte at a time. */
export async function* findInChunks<Stored extends { _id: string }>(
  collection: Collection<Stored>,
  filter: Filter<Stored>,
  { projection, ...order }: Pick<FindOptions, 'projection' | 'sort' | 'skip' | 'limit'>,
  budget: MemoryBudget,
): AsyncGenerator<Stored[]> {
  const sizes = await collection
    .find<{ _id: string; bytes: number }>(filter, { ...order, projection: { bytes: SIZE } })
    .toArray();
  const chunks: { ids: string[]; bytes: number }[] = [];
  for (const { _id, bytes } of sizes) {
    const last = chunks.at(-1);
    if (last && last.bytes + bytes <= CHUNK_BYTES) {
      last.ids.push(_id);
      last.bytes += bytes;
    } else chunks.push({ ids: [_id], bytes });
  }
  for (const { ids, bytes } of chunks) {
    await budget.reserve(bytes);
    // A record may have been erased in the meantime.
    const found = await collection
      .find<Stored>({ $and: [{ _id: { $in: ids } }, filter] } as Filter<Stored>, { projection })
      .toArray();
    const byId = new Map(found.map((stored) => [stored._id, stored]));
    yield ids.flatMap((id) => byId.get(id) ?? []);
  }
}
