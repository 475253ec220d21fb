import assert from 'node:assert';
import { randomUUID } from 'node:crypto';
import { Status, type StatusBits, StatusList } from '@svc-trust/credentials';
import { randomToken, readX5c, type StorageCipher } from '@svc-trust/crypto';
import { unavailable } from '@svc-trust/http';
import { batched } from '@svc-trust/stores';
import { LRUCache } from 'lru-cache';
import { Binary, type Collection } from 'mongodb';
import type { AllocationNotes } from './allocation-notes';
import { permutation } from './permutation';
import type { Reconciler } from './reconciler';
import type { RegistryEntry } from './registry-client';
import {
  type List,
  type ListContent,
  type ListEntries,
  NEVER,
  OPEN,
  readContent,
  type Signing,
  statusListIn,
} from './store';
import type { Uploader } from './uploader';

export const MAX_LIST_BITS = 200_000;

export interface NewList {
  bits: StatusBits;
  size: number;
  purpose: string;
  signing: Signing;
  /** With it, the list is self-hosted, at this URL followed by its id. */
  baseUrl?: string;
  automatic?: true;
}

type Hosting = Pick<ListContent, '_id' | 'url' | 'published' | 'signAgainAt' | 'signed' | 'selfHosted'>;

/** How a certificate's key is named where a DID's has its `kid`. */
export const certificateKid = (hash: string): string => `x509_hash:${hash}`;

type ListFilter = Partial<Pick<List, '_id' | 'url' | 'did' | 'bits' | 'certificateHash' | 'automatic'>> & {
  /** Only a list with at least this many entries left. */
  minFree?: number;
};

interface Request {
  count: number;
  resolve: (entries: ListEntries | undefined) => void;
  reject: (error: unknown) => void;
}

export const permutationKeyPlace = (id: string): string => `status list ${id} permutation key`;

/** Creates lists and hands out their entries. */
export class StatusLists {
  private readonly queues = new Map<string, Request[]>();
  private readonly creations = new Map<string, Promise<unknown>>();
  private readonly permutations = new LRUCache<string, (counter: number) => number>({ max: 32 });
  /** Entries whose first upload failed. They count against the partner's quota, so the next list takes one. */
  private readonly unusedEntries: RegistryEntry[] = [];

  constructor(
    readonly lists: Collection<List>,
    readonly contents: Collection<ListContent>,
    private readonly uploader: Uploader | undefined,
    private readonly cipher: StorageCipher,
    private readonly reconciler: Reconciler,
    readonly notes: AllocationNotes,
  ) {}

  /** The list is published before it is stored, so no credential ever points at a list that is not there. */
  async create({ bits, size, purpose, signing, baseUrl, automatic }: NewList): Promise<List> {
    const empty = StatusList.empty(bits, size);
    const certificateHash = readX5c(signing.x5c)[0]?.hash;
    const hosting =
      baseUrl === undefined
        ? await this.register(empty, signing)
        : selfHosting(baseUrl, certificateHash ? certificateKid(certificateHash) : signing.did);
    const { _id, url } = hosting;
    const common = { _id, formatVersion: 1, url, bits } as const;
    await this.contents.insertOne({
      ...common,
      ...hosting,
      bytes: new Binary(empty.bytes),
      signing,
      revision: 0,
    });
    const list = {
      ...common,
      size,
      purpose,
      allocated: 0,
      permutationKey: this.cipher.encrypt(randomToken(), permutationKeyPlace(_id)),
      did: signing.did,
      certificateHash,
      automatic,
      createdAt: new Date(),
    };
    await this.lists.insertOne(list);
    return list;
  }

  private async register(empty: StatusList, signing: Signing): Promise<Hosting> {
    const { uploader } = this;
    assert(uploader, 'without a registry, every list is self-hosted');
    const entry = this.unusedEntries.pop() ?? (await uploader.registry.createEntry());
    const { id: _id, url, etag } = entry;
    const before = { _id, url, signing, published: { etag, iat: 0 } };
    const { publication, signed } = await uploader
      .sign(empty, before, 0)
      .then(async ([token, noted]) => ({
        signed: [noted],
        publication: await uploader.upload(token, noted, before),
      }))
      .catch((error: unknown) => {
        this.unusedEntries.push(entry);
        throw error;
      });
    if (!publication) throw unavailable(`someone else uploaded to the new status list entry ${_id}`);
    return { _id, url, signed, ...publication };
  }

  /** As `allocate`, but it makes a list whenever none has room. Two replicas may each make one, and both get used. */
  async allocateOrCreate(filter: ListFilter, count: number, list: NewList): Promise<ListEntries> {
    const key = JSON.stringify(filter);
    for (;;) {
      const entries = await this.allocate(filter, count);
      if (entries) return entries;
      if (!this.creations.has(key))
        this.creations.set(
          key,
          this.create(list).finally(() => this.creations.delete(key)),
        );
      await this.creations.get(key);
    }
  }

  /** The list is signed again in the background, with this key or else with the one that it has. */
  async changeSigning(_id: string, signing: Signing | undefined): Promise<void> {
    await this.contents.updateOne(
      { _id },
      { $set: { signing, signAgainAt: new Date() }, $inc: { revision: 1 } },
    );
  }

  /** Calls that come together share their reads. A list that cannot be read fails only those that ask for it. */
  private readonly read = batched<string, StatusList>(async (listIds) => {
    const readOne = (id: string): Promise<StatusList | Error> =>
      readContent(this.contents, id).then(statusListIn, (error: unknown) => error as Error);
    const lists = new Map([...new Set(listIds)].map((id) => [id, readOne(id)]));
    return Promise.all(listIds.map((id) => lists.get(id) as Promise<StatusList | Error>));
  });

  async statusesOf({ listId, indexes }: ListEntries): Promise<number[]> {
    const list = await this.read(listId);
    return indexes.map((index) => list.get(index));
  }

  async isRevoked(entries: ListEntries): Promise<boolean> {
    return (await this.statusesOf(entries)).includes(Status.revoked);
  }

  /** For entries whose records are lost. They are published in the background. */
  async revoke(list: List, indexes: readonly number[]): Promise<void> {
    const { _id, size, allocated } = list;
    // Someone would get an entry that is revoked already.
    const [permute, revoked] = [this.permutationOf(list), new Set(indexes)];
    let counter = allocated;
    while (counter < size && !revoked.has(permute(counter))) counter++;
    if (counter < size) await this.lists.updateOne({ _id }, { $set: { closed: 'revoked' } });
    for (let isStored = false; !isStored;) {
      const content = await readContent(this.contents, _id);
      const statuses = statusListIn(content);
      for (const index of indexes) statuses.set(index, Status.revoked);
      const update = {
        $set: { bytes: new Binary(statuses.bytes), revision: content.revision + 1, signAgainAt: new Date() },
      };
      isStored =
        (await this.contents.updateOne({ _id, revision: content.revision }, update)).matchedCount === 1;
    }
  }

  /**
   * Takes up to `count` entries from a matching open list that has room. Calls that arrive while one is being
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
  private async serveOnce({ minFree = 1, ...filter }: ListFilter, requests: Request[]): Promise<number> {
    const total = requests.reduce((sum, { count }) => sum + count, 0);
    const hasRoom = { $lte: [{ $add: ['$allocated', minFree] }, '$size'] };
    const list = await this.lists.findOneAndUpdate({ ...filter, ...OPEN, $expr: hasRoom }, [
      { $set: { allocated: { $min: ['$size', { $add: ['$allocated', total] }] } } },
    ]);
    if (!list) {
      for (const { resolve } of requests) resolve(undefined);
      return requests.length;
    }
    const { _id, url, bits, size } = list;
    const permute = this.permutationOf(list);
    // If not, the list is closed now, and the requests get another one or none.
    if (
      !(await this.reconciler.confirmAllocation(_id, list.allocated, Math.min(size, list.allocated + total)))
    )
      return 0;
    let counter = list.allocated;
    for (const [answered, { count, resolve }] of requests.entries()) {
      if (counter === size) return answered;
      const indexes: ListEntries['indexes'] = [permute(counter++)];
      while (indexes.length < count && counter < size) indexes.push(permute(counter++));
      resolve({ listId: _id, url, bits, indexes });
    }
    return requests.length;
  }

  private permutationOf({ _id, size, permutationKey }: List): (counter: number) => number {
    const permute =
      this.permutations.get(_id) ??
      permutation(size, this.cipher.decrypt(permutationKey, permutationKeyPlace(_id)));
    this.permutations.set(_id, permute);
    return permute;
  }
}

function selfHosting(baseUrl: string, kid: string): Hosting {
  const _id = randomUUID();
  return { _id, url: baseUrl + _id, published: { iat: 0, kid }, signAgainAt: NEVER, selfHosted: true };
}
