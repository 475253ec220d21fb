import { FormatError } from '@svc-trust/encoding';

export type LogRule =
  | 'format'
  | 'parameters'
  | 'scid'
  | 'entry-hash'
  | 'time'
  | 'document'
  | 'portability'
  | 'prerotation'
  | 'no-proof'
  | 'unauthorized-key'
  | 'signature'
  | 'witness'
  | 'after-deactivation';

export class DidLogError extends FormatError {
  override readonly name = 'DidLogError';

  constructor(
    readonly entry: number,
    readonly rule: LogRule,
    reason: string,
  ) {
    super(`entry ${entry} of the DID log breaks the rule "${rule}": ${reason}`);
  }
}

/** Runs a check, and gives any FormatError in it the entry and the rule. */
export function underRule<Result>(entry: number, rule: LogRule, check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    if (error instanceof FormatError && !(error instanceof DidLogError)) {
      throw new DidLogError(entry, rule, error.message);
    }
    throw error;
  }
}
