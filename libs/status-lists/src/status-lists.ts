import { type StatusBits, StatusList } from '@svc-trust/credentials';
import { randomToken, type StorageCipher } from '@svc-trust/crypto';
import { unavailable } from '@svc-trust/http';
import { LRUCache } from 'lru-cache';
import { Binary, type Collection } from 'mongodb';
import { permutation } from './permutation';
import type { RegistryEntry } from './registry-client';
import type { List, ListContent, ListEntries, Signing } from './store';
import type { Uploader } from './uploader';

export const MAX_LIST_BITS = 200_000;

export interface NewList {
  bits: StatusBits;
  size: number;
  purpose: string;
  signing: Signing;
}

type ListFilter = Partial<Pick<List, '_id' | 'url' | 'did'>> & {
  /** Only a list with at least this many entries left. */
  room?: number;
};

interface Request {
  count: number;
  resolve: (entries: ListEntries | undefined) => void;
  reject: (error: unknown) => void;
}

const placeOf = (id: string): string => `status list ${id} permutation key`;

/** Creates lists and hands out their entries. */
export class StatusLists {
  private readonly queues = new Map<string, Request[]>();
  private readonly permutations = new LRUCache<string, (counter: number) => number>({ max: 32 });
  /** Entries whose first upload failed. They count against the partner's quota, so the next list takes one. */
  private readonly unusedEntries: RegistryEntry[] = [];

  constructor(
    readonly lists: Collection<List>,
    private readonly contents: Collection<ListContent>,
    private readonly uploader: Uploader,
    private readonly cipher: StorageCipher,
  ) {}

  /** The list is published before it is stored, so no credential ever points at a list that is not there. */
  async create({ bits, size, purpose, signing }: NewList): Promise<List> {
    const entry = this.unusedEntries.pop() ?? (await this.uploader.registry.createEntry());
    const { id: _id, url, etag } = entry;
    const empty = StatusList.empty(bits, size);
    const publication = await this.uploader
      .upload(empty, { _id, url, signing, published: { etag, iat: 0 } })
      .catch((error: unknown) => {
        this.unusedEntries.push(entry);
        throw error;
      });
    if (!publication) throw unavailable(`someone else uploaded to the new status list entry ${_id}`);

    const common = { _id, formatVersion: 1, url, bits } as const;
    await this.contents.insertOne({
      ...common,
      bytes: new Binary(empty.bytes),
      signing,
      revision: 0,
      ...publication,
    });
    const permutationKey = this.cipher.encrypt(randomToken(), placeOf(_id));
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

  /** The list is signed again with this key in the background. */
  async changeSigning(_id: string, signing: Signing): Promise<void> {
    await this.contents.updateOne({ _id }, { $set: { signing, signAgainAt: new Date() } });
  }

  /**
   * Takes up to `count` entries from a matching list that has room. Calls that arrive while one is being
   * written share the next write: hundreds of writes to one document would only retry against each other.
   */
  allocate(filter: ListFilter, count: number): Promise<ListEntries | undefined> {
    return new Promise((resolve, reject) => {
      const key = JSON.stringify(filter);
      const queue = this.queues.get(key) ?? [];
      queue.push({ count, resolve, reject });
      if (this.queues.has(key)) return;
      this.queues.set(key, queue);
      void this.serve(key, filter, queue);
    });
  }

  private async serve(key: string, filter: ListFilter, queue: Request[]): Promise<void> {
    try {
      while (queue.length > 0) queue.splice(0, await this.serveOnce(filter, [...queue]));
    } catch (error) {
      // Those behind would only wait as long again.
      for (const { reject } of queue) reject(error);
    }
    this.queues.delete(key);
  }

  /** One atomic write for all the requests. Returns how many of them it has answered. */
  private async serveOnce({ room = 1, ...filter }: ListFilter, requests: Request[]): Promise<number> {
    const total = requests.reduce((sum, { count }) => sum + count, 0);
    const hasRoom = { $lte: [{ $add: ['$allocated', room] }, '$size'] };
    const list = await this.lists.findOneAndUpdate({ ...filter, $expr: hasRoom }, [
      { $set: { allocated: { $min: ['$size', { $add: ['$allocated', total] }] } } },
    ]);
    if (!list) {
      for (const { resolve } of requests) resolve(undefined);
      return requests.length;
    }
    const { _id, url, bits, size } = list;
    const permute =
      this.permutations.get(_id) ?? permutation(size, this.cipher.decrypt(list.permutationKey, placeOf(_id)));
    this.permutations.set(_id, permute);
    let counter = list.allocated;
    for (const [answered, { count, resolve }] of requests.entries()) {
      if (counter === size) return answered;
      const indexes: ListEntries['indexes'] = [permute(counter++)];
      while (indexes.length < count && counter < size) indexes.push(permute(counter++));
      resolve({ listId: _id, url, bits, indexes });
    }
    return requests.length;
  }
}
