import { AbstractCursor, type Collection, type Document, type MongoClient } from 'mongodb';
import { traceOperation } from './trace-operation';

/** An outage must show as 503 within 5 s. */
export const SILENCE_LIMIT_MS = 3500;
/** How long an operation may queue behind others that are being answered. */
export const QUEUE_LIMIT_MS = 20_000;

export class DeadlineError extends Error {
  override readonly name = 'DeadlineError';
}

/**
 * Gives up on an operation once MongoDB has been silent for too long. A server that is answering others is busy,
 * not down. The operation itself goes on, so a write that misses its deadline may still take effect.
 */
export function withDeadline<Result>(
  operation: Promise<Result>,
  lastAnswer: () => number = () => 0,
): Promise<Result> {
  const start = performance.now();
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const review = (): void => {
      const deadline = Math.min(Math.max(start, lastAnswer()) + SILENCE_LIMIT_MS, start + QUEUE_LIMIT_MS);
      const left = deadline - performance.now();
      if (left <= 0) reject(new DeadlineError('MongoDB gave no answer in time'));
      // Timers run before sockets are read, so answers that have arrived get their turn first.
      else timer = setTimeout(() => setImmediate(() => timer && review()), left);
    };
    review();
    void operation.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      timer = undefined;
    });
  });
}

// Writes are watched apart: a primary that has lost its majority still answers reads.
const lastAnswers = new WeakMap<MongoClient, { any: number; write: number }>();
const WRITE = /^(insert|update|replace|delete|findOneAnd|bulkWrite)/;

export async function watchOperation<Result>(
  client: MongoClient,
  kind: 'any' | 'write',
  operation: Promise<Result>,
): Promise<Result> {
  const answered = lastAnswers.get(client) ?? { any: 0, write: 0 };
  lastAnswers.set(client, answered);
  const result = await withDeadline(operation, () => answered[kind]);
  answered.any = answered[kind] = performance.now();
  return result;
}

/**
 * Puts a deadline on each operation of a collection, and on `toArray` of its cursors. The driver has none for
 * an operation as a whole: its `timeoutMS` does nothing, and its other limits add up over selection and retries.
 */
export function withDeadlines<Stored extends Document>(
  collection: Collection<Stored>,
  client: MongoClient,
  checkResult: (result: unknown) => unknown = (result) => result,
): Collection<Stored> {
  const watch = (name: string, operation: Promise<unknown>): Promise<unknown> =>
    traceOperation(
      name,
      collection,
      watchOperation(client, WRITE.test(name) ? 'write' : 'any', operation),
    ).then(checkResult);
  const bound = (name: string, result: unknown): unknown => {
    if (result instanceof Promise) return watch(name, result);
    if (!(result instanceof AbstractCursor)) return result;
    const toArray = result.toArray.bind(result);
    return Object.assign(result, { toArray: () => watch(name, toArray()) });
  };
  return new Proxy(collection, {
    get: (target, name): unknown => {
      const member: unknown = Reflect.get(target, name);
      if (typeof member !== 'function') return member;
      return (...args: unknown[]) => bound(String(name), Reflect.apply(member, target, args));
    },
  });
}
