/** An answer outside 2xx. */
export class ApiRefusal extends Error {
  override readonly name = 'ApiRefusal';
  /** The stable code, such as `invalid_request`. */
  readonly code: string | undefined;
  /** The field and the cause, in words. */
  readonly detail: string | undefined;
  /** For 429 and 503: when to try again. */
  readonly retryAfterSeconds: number | undefined;
  /** The id under which the service logged the request. */
  readonly requestId: string | undefined;

  constructor(
    url: string,
    readonly status: number,
    readonly body: unknown,
    headers: Record<string, string | undefined> = {},
  ) {
    const { error, detail, error_description: description } = Object(body) as Record<string, unknown>;
    const reason = [detail, description].find((text) => typeof text === 'string');
    // A query may hold a response code.
    super(`${url.replace(/\?.*/s, '')} answered ${status}${reason ? `: ${reason}` : ''}`);
    this.code = typeof error === 'string' ? error : undefined;
    this.detail = reason;
    this.retryAfterSeconds = /^\d+$/.test(headers['retry-after'] ?? '')
      ? Number(headers['retry-after'])
      : undefined;
    this.requestId = headers['x-request-id'];
  }
}

/** No whole answer came. A change may or may not have been made. */
export class ApiUnreachable extends Error {
  override readonly name = 'ApiUnreachable';

  constructor(url: string, cause: unknown) {
    const { message, code } = Object((cause as Error | undefined)?.cause ?? cause) as Record<string, unknown>;
    super(`${url.replace(/\?.*/s, '')} cannot be reached: ${String(message || code)}`, { cause });
  }
}

/** A webhook whose signature or time is wrong. Answer it with 400, and do not act on it. */
export class InvalidWebhook extends Error {
  override readonly name = 'InvalidWebhook';
}
