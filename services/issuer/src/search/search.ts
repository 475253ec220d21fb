import { unavailable } from '@svc-trust/http';
import { NEVER } from '@svc-trust/status-lists';
import type { Document, Filter, Sort } from 'mongodb';
import type { Issuer } from '../issuer';
import { labelHashes } from '../offers/labels';
import { ALL_PHASES, statusOf } from '../offers/phases';
import { BY_END, BY_PHASE, BY_REFERENCE, BY_TAG, BY_TYPE, type Offer } from '../offers/store';
import { fillInEnds } from '../upkeep/fill-in-ends';
import type { CredentialFilter } from './filter';

/** A record's place in a search: the time that it is ordered by, and its id. */
export type Position = [milliseconds: number, id: string];

/** The records that a filter matches, in the order of the one index that serves it best. */
export class Search {
  private constructor(
    private readonly offers: Issuer['offers'],
    private readonly conditions: Filter<Offer>,
    private readonly index: Document,
  ) {}

  static async of(issuer: Issuer, filter: CredentialFilter): Promise<Search> {
    const {
      reference,
      tag,
      type,
      status,
      created_from: from,
      created_until: until,
      expires_before: end,
    } = filter;
    // An answer that left some out would pass for a whole one.
    if (end && !(await fillInEnds(issuer)))
      throw unavailable('the records of an earlier release are still being prepared for expires_before');
    const conditions: Filter<Offer> = {
      // Even if any will do: MongoDB then merges the index's phases in order, and leaves out what is erased.
      phase: { $in: ALL_PHASES.filter((phase) => statusOf(phase) === (status ?? statusOf(phase))) },
      ...(reference && { referenceHash: { $in: labelHashes(issuer.cipher, 'reference', reference) } }),
      ...(tag && { tagHashes: { $in: labelHashes(issuer.cipher, 'tag', tag) } }),
      ...(type && { configurationIds: type }),
      ...((from ?? until) && { createdAt: { $gte: from, $lte: until } }),
      ...(end && { endsAt: { $lt: end < NEVER ? end : NEVER } }),
    };
    const index = reference ? BY_REFERENCE : tag ? BY_TAG : end ? BY_END : type ? BY_TYPE : BY_PHASE;
    return new Search(issuer.offers, conditions, index);
  }

  private get orderedBy(): 'createdAt' | 'endsAt' {
    return this.index === BY_END ? 'endsAt' : 'createdAt';
  }

  positionOf(offer: Offer): Position {
    return [Number(offer[this.orderedBy]), offer._id];
  }

  count(limit: number): Promise<number> {
    return this.offers.countDocuments(this.conditions, { hint: this.index, limit });
  }

  async find(
    { after, skip, limit }: { after?: Position; skip?: number; limit: number },
    fields: Document = {},
  ): Promise<Offer[]> {
    const { orderedBy, index: hint } = this;
    const projection = { ...fields, formatVersion: 1, [orderedBy]: 1 };
    const read = (range: Filter<Offer>, sort: Sort, most: number): Promise<Offer[]> =>
      this.offers
        .find(
          { $and: [this.conditions, range] },
          { hint, sort, projection, skip, limit: most, batchSize: most },
        )
        .toArray();
    const order = { [orderedBy]: -1, _id: 1 } as const;
    if (!after) return read({}, order, limit);
    // Two ranges of the index. As one condition, each page would pass over all of a cohort with the same end again.
    const time = new Date(after[0]);
    const level = await read({ [orderedBy]: time, _id: { $gt: after[1] } }, { _id: 1 }, limit);
    if (level.length === limit) return level;
    return [...level, ...(await read({ [orderedBy]: { $lt: time } }, order, limit - level.length))];
  }

  /** All ids, some at a time. */
  async *ids(atOnce: number): AsyncGenerator<string[]> {
    for (let after: Position | undefined; ;) {
      const found = await this.find({ after, limit: atOnce });
      const last = found.at(-1);
      if (last) yield found.map(({ _id }) => _id);
      if (!last || found.length < atOnce) return;
      after = this.positionOf(last);
    }
  }
}
