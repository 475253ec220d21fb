import { FormatError } from '@svc-trust/encoding';
import { ApiError } from '@svc-trust/http';

/** Runs a check, and turns a FormatError in it into a 400 with an OAuth or OpenID4VCI code. */
export async function failAs<Result>(code: string, check: () => Result | Promise<Result>): Promise<Result> {
  try {
    return await check();
  } catch (error) {
    throw error instanceof FormatError ? new ApiError(400, code, error.message) : error;
  }
}

export const invalidGrant = (detail: string): ApiError => new ApiError(400, 'invalid_grant', detail);
