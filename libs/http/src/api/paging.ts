import type { Collection, Document, Filter, FindOptions } from 'mongodb';
import * as z from 'zod';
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

const pageInfo = z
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

export async function findPage<Stored extends Document, Item>(
  { page = 0, size = DEFAULT_SIZE }: Paging,
  collection: Collection<Stored>,
  filter: Filter<Stored>,
  show: (stored: Stored) => Item,
  options: FindOptions = {},
): Promise<Page<Item>> {
  const [found, totalElements] = await Promise.all([
    collection
      .find<Stored>(filter, { sort: { createdAt: -1, _id: 1 }, ...options, skip: page * size, limit: size })
      .toArray(),
    collection.countDocuments(filter),
  ]);
  return {
    content: found.map(show),
    page: { size, number: page, totalElements, totalPages: Math.ceil(totalElements / size) },
  };
}
