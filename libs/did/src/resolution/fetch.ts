import { decodeText, quote } from '@svc-trust/encoding';

export interface FetchRequest {
  method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  headers?: Record<string, string>;
  body?: string;
  /** The cap on the answer's body. */
  maxBytes: number;
  /** For a GET. Without it, no redirect is followed. */
  maxRedirects?: number;
  timeoutMs?: number;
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

export function checkFound({ status }: FetchAnswer, url: string): void {
  if (status === 200) return;
  if (status === 404) throw new NotFoundError(`${url} answered HTTP 404`);
  const isRedirect = status >= 300 && status < 400;
  throw new FetchError(`${url} answered HTTP ${status}${isRedirect ? '; redirects are not followed' : ''}`);
}

/** The text of a token or a document. */
export function textOf(answer: FetchAnswer, url: string): string {
  checkFound(answer, url);
  const text = decodeText(answer.body, `the answer of ${url}`);
  if (!/^\s*<(!doctype html|html)/i.test(text)) return text;
  throw new FetchError(`${url} answered with a web page, such as a proxy's sign-in or error page`);
}
