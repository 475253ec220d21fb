import type { Request } from 'express';
import { matchedData, query, type ValidationChain, validationResult } from 'express-validator';
import * as z from 'zod';
import { invalidRequest } from '../errors';

/** A query parameter. express-validator runs its chain; the schema gives its type and its description. */
export interface QueryParameter<Value> {
  schema: z.ZodType<Value>;
  chain: (name: string) => ValidationChain;
}

export type Query = Record<string, QueryParameter<unknown>>;
export type QueryValues<Of> = {
  [Name in keyof Of]: Of[Name] extends QueryParameter<infer Value> ? Value : never;
};

/** One that may be left out or empty, but not repeated. */
export function optionalQuery<Value>(
  schema: z.ZodType<Value>,
  check: (chain: ValidationChain) => ValidationChain = (chain) => chain,
): QueryParameter<Value | undefined> {
  return {
    schema: schema.optional(),
    chain: (name) => {
      // Not `optional({ values: 'falsy' })`, which would also drop what a check turns into false or 0.
      const given = query(name).customSanitizer((value: unknown) => (value === '' ? undefined : value));
      return check(given.optional().isString().withMessage('must be given once').bail());
    },
  };
}

/** One of the schema's values, once `tidy` has put it into their spelling. */
export function choiceQuery<Value extends string>(
  schema: z.ZodType<Value> & { options: readonly string[] },
  tidy: (given: string) => string,
): QueryParameter<Value | undefined> {
  return optionalQuery(schema, (chain) =>
    chain
      .customSanitizer(tidy)
      .isIn([...schema.options])
      .withMessage(`must be one of ${schema.options.join(', ')}`),
  );
}

export function booleanQuery(annotations: z.GlobalMeta = {}): QueryParameter<boolean | undefined> {
  return optionalQuery(z.boolean().meta(annotations), (chain) =>
    chain.toLowerCase().isIn(['true', 'false']).withMessage('must be true or false').toBoolean(),
  );
}

/** The reader gives the sanitised values, and ignores the parameters that are not declared. */
export function queryReader<Of extends Query>(parameters: Of): (req: Request) => Promise<QueryValues<Of>> {
  const chains = Object.entries(parameters).map(([name, { chain }]) => chain(name));
  return async (req) => {
    for (const chain of chains) await chain.run(req);
    const faults = validationResult(req)
      .array({ onlyFirstError: true })
      .map((fault) => `${fault.type === 'field' ? `${fault.path}: ` : ''}${String(fault.msg)}`);
    if (faults.length > 0) throw invalidRequest(faults.join('; '));
    return matchedData<QueryValues<Of>>(req);
  };
}

/** An id in the path. UUIDs are stored in lower case; anything else simply names nothing. */
export function pathId(req: Request, name = 'id'): string {
  return String(req.params[name]).toLowerCase();
}
