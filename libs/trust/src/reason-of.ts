import { Refusal } from '@svc-trust/credentials';
import { FetchError } from '@svc-trust/did';
import { FormatError } from '@svc-trust/encoding';

/** Rethrows what is an internal error, and not a fault of the input. */
export function reasonOf(error: unknown): string {
  if (error instanceof Refusal || error instanceof FormatError || error instanceof FetchError)
    return error.message;
  throw error;
}
