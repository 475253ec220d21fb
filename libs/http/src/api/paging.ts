import { findInChunks, type MemoryBudget } from '@svc-trust/stores';
import type { Collection, Document, Filter, FindOptions } from 'mongodb';
import * as z from 'zod';
import { arrayParts, type JsonParts } from './json-parts';
import { optionalQuery, type QueryValues } from './query';

const MAX_PAGE = 1_000_000;
const MAX_SIZE = 200;
const DEFAULT_SIZE = 20;

export const PAGING = {
  page: optionalQuery(z.int().min(0).max(MAX_PAGE).meta({ default: 0 }), (chain) =>
    chain.isInt({ min: 0, max: MAX_PAGE }).withMessage('must be a whole number; the first page is 0').toInt(),
  ),
  size: optionalQuery(z.int().min(1).max(MAX_SIZE).meta({ default: DEFAULT_SIZE }), (chain) =>
    chain
      .isInt({ min: 1, max: MAX_SIZE })
      .withMessage(`must be a whole number from 1 to ${MAX_SIZE}`)
      .toInt(),
  ),
};
export type Paging = QueryValues<typeof PAGING>;

export const pageInfo = z
  .object({ size: z.int(), number: z.int(), totalElements: z.int(), totalPages: z.int() })
  .meta({ id: 'PageInfo' });

export interface Page<Item> {
  content: Item[];
  page: z.output<typeof pageInfo>;
}

/** The answer of a listing. `item` needs an id. */
export function pageOf<Item>(item: z.ZodType<Item>): { description: string; body: z.ZodType<Page<Item>> } {
  const body = z.object({ content: z.array(item), page: pageInfo });
  return { description: 'A page, newest first', body: body.meta({ id: `${String(item.meta()?.id)}Page` }) };
}

export function spanOf({ page = 0, size = DEFAULT_SIZE }: Paging): { skip: number; limit: number } {
  return { skip: page * size, limit: size };
}

const rangeOf = (paging: Paging): Pick<FindOptions, 'sort' | 'skip' | 'limit'> => ({
  sort: { createdAt: -1, _id: 1 },
  ...spanOf(paging),
});

export function describePage(
  { page = 0, size = DEFAULT_SIZE }: Paging,
  totalElements: number,
): z.output<typeof pageInfo> {
  return { size, number: page, totalElements, totalPages: Math.ceil(totalElements / size) };
}

/** For items that are all at hand. */
export function pageFrom<Item>(paging: Paging, items: readonly Item[]): Page<Item> {
  const { skip, limit } = spanOf(paging);
  return { content: items.slice(skip, skip + limit), page: describePage(paging, items.length) };
}

async function countPages<Stored extends Document>(
  paging: Paging,
  collection: Collection<Stored>,
  filter: Filter<Stored>,
): Promise<z.output<typeof pageInfo>> {
  // With nothing to match, MongoDB would count by reading every record.
  const totalElements = await collection.countDocuments(
    filter,
    Object.keys(filter).length > 0 ? {} : { hint: '_id_' },
  );
  return describePage(paging, totalElements);
}

/** For records that are small, or that a projection makes small. */
export async function findPage<Stored extends Document, Item>(
  paging: Paging,
  collection: Collection<Stored>,
  filter: Filter<Stored>,
  show: (stored: Stored) => Item,
  options: FindOptions = {},
): Promise<Page<Item>> {
  const [found, page] = await Promise.all([
    collection.find<Stored>(filter, { ...rangeOf(paging), ...options }).toArray(),
    countPages(paging, collection, filter),
  ]);
  return { content: found.map(show), page };
}

/** For records of any size. */
export async function findPageInParts<Stored extends { _id: string }, Item>(
  paging: Paging,
  collection: Collection<Stored>,
  filter: Filter<Stored>,
  show: (stored: Stored) => Item,
  budget: MemoryBudget,
  projection?: Document,
): Promise<JsonParts<Page<Item>>> {
  const page = await countPages(paging, collection, filter);
  const chunks = findInChunks(collection, filter, { ...rangeOf(paging), projection }, budget);
  return arrayParts(chunks, (stored) => JSON.stringify(show(stored)), [
    '{"content":',
    `,"page":${JSON.stringify(page)}}`,
  ]);
}
