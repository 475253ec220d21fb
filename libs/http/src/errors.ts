import { MissingStorageKeyError, SignerUnavailableError } from '@svc-trust/crypto';
import { FormatError, messageOf, quote, showBytes } from '@svc-trust/encoding';
import { isMongodbOutage, NewerFormatError } from '@svc-trust/stores';
import * as z from 'zod';

export const apiErrorDto = z
  .object({
    error: z.string().nullable().describe('A stable code.'),
    error_description: z.string().nullable(),
    detail: z.string().describe('The field and the cause.'),
  })
  .meta({ id: 'ApiErrorDto' });
export type ApiErrorDto = z.output<typeof apiErrorDto>;

/** A refusal with its HTTP form. The message is for the caller: it names the field and the cause. */
export class ApiError extends Error {
  override readonly name = 'ApiError';

  constructor(
    readonly status: number,
    readonly code: string | null,
    detail: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(detail);
  }

  toDto(): ApiErrorDto {
    return { error: this.code, error_description: this.code && this.message, detail: this.message };
  }
}

/** OAuth allows only ASCII without `"` and `\` in an error_description (RFC 6749, section 5.2). `detail` stays exact. */
export function toOAuthDto(refusal: ApiError): ApiErrorDto {
  const description = refusal.message.replaceAll('"', "'").replace(/[^ -[\]-~]/gu, '?');
  return { ...refusal.toDto(), error_description: refusal.code && description };
}

export function invalidRequest(detail: string): ApiError {
  return new ApiError(400, 'invalid_request', detail);
}

export function notFound(what: string, id: string): ApiError {
  return new ApiError(404, 'not_found', `the ${what} ${quote(id)} was not found`);
}

export function tooLarge(what: string, maxBytes: number): ApiError {
  return new ApiError(413, 'payload_too_large', `${what} exceeds the size limit of ${showBytes(maxBytes)}`);
}

export function unavailable(reason: string, cause?: unknown): ApiError {
  const error = new ApiError(503, 'temporarily_unavailable', `${reason}; try again shortly`, {
    'retry-after': '2',
  });
  return Object.assign(error, { cause });
}

export const overloaded = (): ApiError =>
  unavailable('this replica is overloaded, and has not acted on the request');

/** The one place where an error becomes HTTP. */
export function toApiError(error: unknown, requestId: string): ApiError {
  if (error instanceof ApiError) return error;
  if (error instanceof FormatError) return invalidRequest(error.message);
  if (isMongodbOutage(error)) return unavailable('the database (MongoDB) is not available', error);
  if (error instanceof NewerFormatError) return unavailable(error.message);
  if (error instanceof MissingStorageKeyError)
    return unavailable('this replica lacks one of the DATA_ENCRYPTION_KEYS', error);
  if (error instanceof SignerUnavailableError)
    return unavailable('the signing key (HSM) is not available', error);
  // Express reports a path that it cannot decode in this way.
  if ((error as { status?: unknown } | undefined)?.status === 400)
    return invalidRequest(messageOf(error).slice(0, 300));
  const unexpected = new ApiError(
    500,
    'server_error',
    `an unexpected error was logged under the request id ${requestId}`,
  );
  return Object.assign(unexpected, { cause: error });
}
