import { FormatError } from '@svc-trust/encoding';

/** Why a presentation is refused. Where several checks fail, the one listed first decides. */
export const REFUSAL_CODES = [
  'malformed_credential',
  'issuer_not_accepted',
  'public_key_of_issuer_unresolvable',
  'credential_invalid',
  'jwt_expired',
  'jwt_premature',
  'missing_nonce',
  'holder_binding_mismatch',
  'credential_revoked',
  'credential_suspended',
  'unresolvable_status_list',
  'invalid_presentation_submission',
  'presentation_submission_constraint_violated',
  'transaction_data_mismatch',
] as const;

export type RefusalCode = (typeof REFUSAL_CODES)[number];

export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly code: RefusalCode,
    description: string,
  ) {
    super(description);
  }
}

/** Runs a check, and turns a FormatError in it into a refusal with this code. */
export function refuseAs<Result>(code: RefusalCode, check: () => Result): Result {
  try {
    return check();
  } catch (error) {
    throw error instanceof FormatError ? new Refusal(code, error.message) : error;
  }
}

/** Runs all checks to their end. Throws the refusal that decides, so that timing never picks the code. */
export async function passAll<Result>(
  checks: readonly (() => Result | Promise<Result>)[],
): Promise<Result[]> {
  const outcomes = await Promise.allSettled(checks.map(async (check) => check()));
  const results: Result[] = [];
  let deciding: Refusal | undefined;
  for (const outcome of outcomes) {
    if (outcome.status === 'fulfilled') results.push(outcome.value);
    else if (!(outcome.reason instanceof Refusal)) throw outcome.reason;
    else if (!deciding || rankOf(outcome.reason) < rankOf(deciding)) deciding = outcome.reason;
  }
  if (deciding) throw deciding;
  return results;
}

const rankOf = ({ code }: Refusal): number => REFUSAL_CODES.indexOf(code);

/** Whether it is a refusal only because something could not be read. */
export const isOutage = (error: unknown): boolean =>
  error instanceof Refusal &&
  (error.code === 'public_key_of_issuer_unresolvable' || error.code === 'unresolvable_status_list');
