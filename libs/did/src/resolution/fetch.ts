import { decodeText, quote } from '@svc-trust/crypto';

export interface FetchRequest {
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  headers?: Record<string, string>;
  body?: string;
  /** The cap on the answer's body. */
  maxBytes: number;
}

export interface FetchAnswer {
  status: number;
  headers: Record<string, string | undefined>;
  body: Buffer;
}

/** How the standards' libraries reach the network. It rejects with a FetchError. */
export type Fetch = (url: string, request: FetchRequest) => Promise<FetchAnswer>;

/** A URL that could not be read. The message names it and the cause. */
export class FetchError extends Error {
  override readonly name = 'FetchError';

  constructor(
    readonly reason: string,
    url?: string,
  ) {
    super(url === undefined ? reason : `the request to ${quote(url)} failed: ${reason}`);
  }
}

/** The server is there, and says that the file is not. */
export class NotFoundError extends FetchError {}

export function textOf({ status, body }: FetchAnswer, url: string): string {
  if (status === 200) return decodeText(body, `the answer of ${url}`);
  if (status === 404) throw new NotFoundError(`${url} answered HTTP 404`);
  const isRedirect = status >= 300 && status < 400;
  throw new FetchError(`${url} answered HTTP ${status}${isRedirect ? '; redirects are not followed' : ''}`);
}
