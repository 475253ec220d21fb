import {
  type Collection,
  type Document,
  type Filter,
  type FindOptions,
  MongoBulkWriteError,
  MongoClientBulkWriteError,
  MongoServerError,
  type OptionalUnlessRequiredId,
  type UpdateFilter,
} from 'mongodb';
import { batched } from './batched';
import { watchOperation } from './deadline';
import { traceOperation } from './trace-operation';

// Each of these answers as the driver's operation on one document does, with the same write concern.

/** Finds a document by a field that no two share. A projection, or further `stages`, must keep that field. */
export function batchedLookups<Stored extends Document>(
  collection: Collection<Stored>,
  field: string,
  { stages, ...options }: FindOptions & { stages?: Document[] } = {},
): (key: string) => Promise<Stored | undefined> {
  const path = field.split('.');
  const keyOf = (stored: Stored): unknown =>
    path.reduce<unknown>((at, name) => (at as Document)[name], stored);
  const lookUp = batched(async (wanted: string[]) => {
    const keys = [...new Set(wanted)];
    const filter = { [field]: keys.length === 1 ? keys[0] : { $in: keys } } as Filter<Stored>;
    // With one more than there can be, the first reply has them all and leaves no cursor open.
    const batchSize = keys.length + 1;
    const cursor = stages
      ? collection.aggregate<Stored>([{ $match: filter }, ...stages], { batchSize })
      : collection.find<Stored>(filter, { ...options, batchSize });
    const found = await cursor.toArray();
    const byKey = new Map(found.map((stored) => [keyOf(stored), stored]));
    return wanted.map((key) => byKey.get(key));
  });
  return (key) => traceOperation('find', collection, lookUp(key));
}

export function batchedInserts<Stored extends Document>(
  collection: Collection<Stored>,
): (stored: OptionalUnlessRequiredId<Stored>) => Promise<void> {
  const insert = batched<OptionalUnlessRequiredId<Stored>, undefined>(async (documents) => {
    const outcomes: (Error | undefined)[] = [];
    try {
      await collection.insertMany(documents, { ordered: false });
    } catch (error) {
      if (!(error instanceof MongoBulkWriteError)) throw error;
      const refusals = [error.writeErrors].flat();
      // Unless the write concern was met, not even the documents without a refusal count as stored.
      if (refusals.length === 0 || error.result.getWriteConcernError()) throw error;
      for (const { index, code, errmsg } of refusals)
        outcomes[index] = new MongoServerError({ code, errmsg });
    }
    return outcomes;
  });
  return (stored) => traceOperation('insert', collection, insert(stored));
}

export interface Update<Stored> {
  filter: Filter<Stored>;
  update: UpdateFilter<Stored>;
}

// An unknown or unsupported command, or from MongoDB 7 an unknown field. Nothing has been written then.
const NO_BULK_WRITE = new Set<unknown>([59, 115, 40415]);

/** Updates one document, atomically, and says whether one met the filter. */
export function batchedUpdates<Stored extends Document>(
  collection: Collection<Stored>,
): (update: Update<Stored>) => Promise<boolean> {
  const updateOne = async ({ filter, update }: Update<Stored>): Promise<boolean> =>
    (await collection.updateOne(filter, update)).matchedCount === 1;

  // Only MongoDB 8 reports on each update of a batch.
  let hasBulkWrite = true;
  const inBatch = batched(async (updates: Update<Stored>[]): Promise<(boolean | Error)[]> => {
    try {
      if (hasBulkWrite && updates.length > 1) return await updateAll(collection, updates);
    } catch (error) {
      if (!(error instanceof MongoServerError && NO_BULK_WRITE.has(error.code))) throw error;
      hasBulkWrite = false;
    }
    return Promise.all(updates.map((update) => updateOne(update).catch((error: unknown) => error as Error)));
  });
  return (update) =>
    hasBulkWrite ? traceOperation('update', collection, inBatch(update)) : updateOne(update);
}

async function updateAll<Stored extends Document>(
  { namespace, db: { client } }: Collection<Stored>,
  updates: Update<Stored>[],
): Promise<(boolean | Error)[]> {
  const models = updates.map((update) => ({
    name: 'updateOne' as const,
    namespace,
    ...(update as Update<Document>),
  }));
  const { results, refusals } = await watchOperation(
    client,
    'write',
    client.bulkWrite(models, { ordered: false, verboseResults: true }),
  ).then(
    ({ updateResults }) => ({ results: updateResults, refusals: undefined }),
    (error: unknown) => {
      if (!(error instanceof MongoClientBulkWriteError) || error.writeConcernErrors.length > 0) throw error;
      if (error.cause) throw error.cause;
      return { results: error.partialResult?.updateResults, refusals: error.writeErrors };
    },
  );
  return updates.map((_, index) => {
    const result = results?.get(index);
    return result ? result.matchedCount === 1 : new MongoServerError({ ...refusals?.get(index) });
  });
}
