import { type StatusBits, StatusList } from '@svc-trust/credentials';
import { randomToken, type Sealer } from '@svc-trust/crypto';
import { unavailable } from '@svc-trust/runtime';
import { Binary, type Collection, type Filter } from 'mongodb';
import { permute } from './permutation';
import type { List, ListContent, ListEntries, Signing } from './store';
import type { Uploader } from './uploader';

export const MAX_LIST_BITS = 200_000;

export interface NewList {
  bits: StatusBits;
  size: number;
  purpose: string;
  signing: Signing;
}

const placeOf = (id: string): string => `status list ${id} permutation key`;

/** Creates lists and hands out their entries. */
export class StatusLists {
  constructor(
    readonly lists: Collection<List>,
    private readonly contents: Collection<ListContent>,
    private readonly uploader: Uploader,
    private readonly sealer: Sealer,
  ) {}

  /** The list is published before it is stored, so no credential ever points at a list that is not there. */
  async create({ bits, size, purpose, signing }: NewList): Promise<List> {
    const { id: _id, url, etag } = await this.uploader.registry.createEntry();
    const empty = StatusList.empty(bits, size);
    const publication = await this.uploader.upload(empty, { _id, url, signing, published: { etag, iat: 0 } });
    if (!publication) throw unavailable(`someone else uploaded to the new status list entry ${_id}`);

    const common = { _id, formatVersion: 1, url, bits } as const;
    await this.contents.insertOne({
      ...common,
      bytes: new Binary(empty.bytes),
      signing,
      revision: 0,
      ...publication,
    });
    const permutationKey = this.sealer.seal(randomToken(), placeOf(_id));
    const list = {
      ...common,
      size,
      purpose,
      allocated: 0,
      permutationKey,
      did: signing.did,
      createdAt: new Date(),
    };
    await this.lists.insertOne(list);
    return list;
  }

  /** Takes up to `count` entries from a matching list that has room, in one atomic write. */
  async allocate(filter: Filter<List>, count: number): Promise<ListEntries | undefined> {
    const list = await this.lists.findOneAndUpdate({ ...filter, $expr: { $lt: ['$allocated', '$size'] } }, [
      { $set: { allocated: { $min: ['$size', { $add: ['$allocated', count] }] } } },
    ]);
    if (!list) return undefined;
    const { _id, url, bits, size, allocated } = list;
    const key = this.sealer.open(list.permutationKey, placeOf(_id));
    const indexes: ListEntries['indexes'] = [permute(allocated, size, key)];
    for (let counter = allocated + 1; counter < Math.min(allocated + count, size); counter++) {
      indexes.push(permute(counter, size, key));
    }
    return { listId: _id, url, bits, indexes };
  }
}
