import type { Request } from 'express';
import {
  type ContextRunner,
  matchedData,
  query,
  type ValidationChain,
  validationResult,
} from 'express-validator';
import { ApiError } from './errors';

/** Runs express-validator chains and returns the sanitised values. Parameters without a chain are ignored. */
export async function readParameters<Values extends object>(
  req: Request,
  chains: readonly ContextRunner[],
): Promise<Values> {
  for (const chain of chains) await chain.run(req);
  const faults = validationResult(req)
    .array({ onlyFirstError: true })
    .map((fault) => `${fault.type === 'field' ? `${fault.path}: ` : ''}${String(fault.msg)}`);
  if (faults.length > 0) throw new ApiError(400, 'invalid_request', faults.join('; '));
  return matchedData<Values>(req);
}

/** A query parameter that may be left out or empty, but not repeated. */
export function optionalQuery(name: string): ValidationChain {
  return query(name).optional({ values: 'falsy' }).isString().withMessage('must be given once').bail();
}

/** An id in the path. UUIDs are stored in lower case; anything else simply names nothing. */
export function pathId(req: Request, name = 'id'): string {
  return String(req.params[name]).toLowerCase();
}
