import { AbstractCursor, type Collection, type Document } from 'mongodb';

/** An outage must show as 503 within 5 s. */
export const OPERATION_TIMEOUT_MS = 3500;

export class DeadlineError extends Error {
  override readonly name = 'DeadlineError';
}

/** The operation itself goes on, so a write that misses its deadline may still take effect. */
export function withDeadline<Result>(operation: Promise<Result>, ms = OPERATION_TIMEOUT_MS): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new DeadlineError(`MongoDB gave no answer within ${ms} ms`)), ms);
    void operation.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/**
 * Puts a deadline on each operation of a collection, and on `toArray` of its cursors. The driver has none for
 * an operation as a whole: its `timeoutMS` does nothing, and its other limits add up over selection and retries.
 */
export function withDeadlines<Stored extends Document>(collection: Collection<Stored>): Collection<Stored> {
  const bound = (result: unknown): unknown => {
    if (!(result instanceof AbstractCursor)) return result instanceof Promise ? withDeadline(result) : result;
    const toArray = result.toArray.bind(result);
    return Object.assign(result, { toArray: () => withDeadline(toArray()) });
  };
  return new Proxy(collection, {
    get: (target, name): unknown => {
      const member: unknown = Reflect.get(target, name);
      return typeof member === 'function'
        ? (...args: unknown[]) => bound(Reflect.apply(member, target, args))
        : member;
    },
  });
}
