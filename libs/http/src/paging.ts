import type { Request } from 'express';
import type { Collection, Document, Filter, FindOptions } from 'mongodb';
import { optionalQuery, readParameters } from './parameters';

export interface Page<Item> {
  content: Item[];
  page: { size: number; number: number; totalElements: number; totalPages: number };
}

const pageParameters = [
  optionalQuery('page')
    .isInt({ min: 0, max: 1_000_000 })
    .withMessage('must be a whole number; the first page is 0')
    .toInt(),
  optionalQuery('size')
    .isInt({ min: 1, max: 200 })
    .withMessage('must be a whole number from 1 to 200')
    .toInt(),
];

/** Answers a listing with the request's `page` and `size`, newest first. */
export async function findPage<Stored extends Document, Item>(
  req: Request,
  collection: Collection<Stored>,
  filter: Filter<Stored>,
  show: (stored: Stored) => Item,
  options: FindOptions = {},
): Promise<Page<Item>> {
  const { page = 0, size = 20 } = await readParameters<{ page?: number; size?: number }>(req, pageParameters);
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
