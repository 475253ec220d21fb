import type { PageInfo } from './generated/types';

type Listing<Item> = (page: {
  page: number;
  size: number;
  after?: string;
}) => Promise<{ content: Item[]; page: PageInfo; next?: string }>;

/** Goes through a listing, and holds one page at a time. It follows `next` where the listing has that. */
export async function* eachOf<Item>(list: Listing<Item>): AsyncGenerator<Item> {
  for (let position: { page: number; after?: string } = { page: 0 }; ;) {
    const { content, page, next } = await list({ ...position, size: 200 });
    yield* content;
    if (next === undefined && position.page + 1 >= page.totalPages) return;
    position = next === undefined ? { page: position.page + 1 } : { page: 0, after: next };
  }
}

/** Reads a listing to its end: `listAll((page) => issuer.listStatusLists(page))`. */
export async function listAll<Item>(list: Listing<Item>): Promise<Item[]> {
  const items: Item[] = [];
  for await (const item of eachOf(list)) items.push(item);
  return items;
}
