import { traceCall } from '@svc-trust/tracing';

/** The span has the operation and the collection, and nothing of the filter or the document. */
export function traceOperation<Result>(
  name: string,
  collection: { collectionName: string },
  operation: Promise<Result>,
): Promise<Result> {
  return traceCall(operation, () => [
    `${name} ${collection.collectionName}`,
    {
      'db.system.name': 'mongodb',
      'db.operation.name': name,
      'db.collection.name': collection.collectionName,
    },
  ]);
}
