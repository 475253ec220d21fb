import { JsonTransformer, RecordNotFoundError } from '@credo-ts/core';

/**
 * @import { BaseRecord, BaseRecordConstructor } from '@credo-ts/core'
 * @typedef {{ type: string, json: string, tags: Record<string, unknown> }} Row
 */

/** @type {(tags: Row['tags'], query: Record<string, any>) => boolean} */
function fits(tags, { $or, $and = [], ...wanted }) {
  const has = ([name, value]) =>
    value === undefined ||
    (Array.isArray(value) ? value.every((item) => tags[name]?.includes(item)) : tags[name] === value);
  return (
    Object.entries(wanted).every(has) &&
    $and.every((part) => fits(tags, part)) &&
    ($or?.some((part) => fits(tags, part)) ?? true)
  );
}

/** A storage service for Credo with no store behind it, and an index for the one query that a verification makes. */
export class MemoryRecords {
  supportsCursorPagination = false;
  /** @type {Map<string, Row>} */
  #rows = new Map();
  /** @type {Map<unknown, Row>} */
  #byRequest = new Map();

  /** @type {(context: unknown, record: BaseRecord) => Promise<void>} */
  save = async (_context, record) => {
    const row = { type: record.type, json: JsonTransformer.serialize(record), tags: record.getTags() };
    this.#rows.set(`${record.type} ${record.id}`, row);
    if (row.tags.authorizationRequestId) this.#byRequest.set(row.tags.authorizationRequestId, row);
  };

  update = this.save;

  /** @type {(context: unknown, kind: BaseRecordConstructor, id: string) => Promise<void>} */
  deleteById = async (_context, kind, id) => void this.#rows.delete(`${kind.type} ${id}`);

  /** @type {(context: unknown, kind: BaseRecordConstructor, id: string) => Promise<BaseRecord>} */
  getById = async (_context, kind, id) => {
    const row = this.#rows.get(`${kind.type} ${id}`);
    if (!row) throw new RecordNotFoundError(id, { recordType: kind.type });
    return JsonTransformer.deserialize(row.json, kind);
  };

  /** @type {(context: unknown, kind: BaseRecordConstructor, query: Record<string, any>) => Promise<BaseRecord[]>} */
  findByQuery = async (_context, kind, query) => {
    const request = query.authorizationRequestId ?? query.$or?.[0]?.authorizationRequestId;
    return (request ? [this.#byRequest.get(request)] : [...this.#rows.values()])
      .filter((row) => row?.type === kind.type && fits(row.tags, query))
      .map((row) => JsonTransformer.deserialize(row.json, kind));
  };

  /** @type {(context: unknown, kind: BaseRecordConstructor) => Promise<BaseRecord[]>} */
  getAll = (context, kind) => this.findByQuery(context, kind, {});
}
