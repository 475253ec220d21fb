import { setTimeout as sleep } from 'node:timers/promises';
import { type CallOptions, type ClientOptions, connect } from './connection';
import { ApiRefusal, ApiUnreachable } from './errors';
import * as operations from './generated/operations';
import type { PageInfo, Verification } from './generated/types';

export type IssuerClient = ReturnType<typeof operations.issuerOperations>;
export type TrustListClient = ReturnType<typeof operations.trustListOperations>;
export type WebhooksClient = ReturnType<typeof operations.webhooksOperations>;
export type OperatorClient = ReturnType<typeof operations.operatorOperations>;
export type AuthoringClient = ReturnType<typeof operations.authoringOperations>;

export interface WaitOptions extends CallOptions {
  /** The code that the browser brought back, in the same-device flow. */
  responseCode?: string;
}

export type VerifierClient = ReturnType<typeof operations.verifierOperations> & {
  /** Resolves once the verification is SUCCESS or FAILED. If it expires first, an ApiRefusal with 404 is thrown. */
  waitForResult: (id: string, options?: WaitOptions) => Promise<Verification>;
};

const WAIT_SEC = 25;
const MAX_FAILURES_IN_A_ROW = 10;

const isPassing = (error: unknown): boolean =>
  error instanceof ApiUnreachable ||
  (error instanceof ApiRefusal && [429, 502, 503, 504].includes(error.status));

export function verifierClient(options: ClientOptions): VerifierClient {
  const api = operations.verifierOperations(connect(options));
  const waitForResult: VerifierClient['waitForResult'] = async (id, { responseCode, ...call } = {}) => {
    for (let failures = 0; ;) {
      try {
        const verification = await api.getVerification(
          id,
          { wait: WAIT_SEC, response_code: responseCode },
          call,
        );
        if (verification.state !== 'PENDING') return verification;
        failures = 0;
      } catch (error) {
        if (!isPassing(error) || ++failures === MAX_FAILURES_IN_A_ROW) throw error;
        const seconds = (error instanceof ApiRefusal && error.retryAfterSeconds) || 1;
        await sleep(seconds * 1000, undefined, { signal: call.signal });
      }
    }
  };
  return { ...api, waitForResult };
}

export const issuerClient = (options: ClientOptions): IssuerClient =>
  operations.issuerOperations(connect(options));

export const trustListClient = (options: ClientOptions): TrustListClient =>
  operations.trustListOperations(connect(options));

export const webhooksClient = (options: ClientOptions): WebhooksClient =>
  operations.webhooksOperations(connect(options));

/** The registry's /management. `apiKey` is the operator token. */
export const operatorClient = (options: ClientOptions): OperatorClient =>
  operations.operatorOperations(connect(options));

export interface AuthoringOptions extends Pick<ClientOptions, 'url' | 'transport'> {
  customerKey: string;
  customerSecret: string;
  /** If it is not /oauth/token under `url`. */
  tokenUrl?: string;
}

/** The registry's identifier and status APIs, as one of a partner's applications. */
export function authoringClient({
  customerKey,
  customerSecret,
  ...options
}: AuthoringOptions): AuthoringClient {
  const tokenUrl = options.tokenUrl ?? `${options.url.replace(/\/+$/, '')}/oauth/token`;
  const oauth = { tokenUrl, clientId: customerKey, clientSecret: customerSecret };
  return operations.authoringOperations(connect({ ...options, oauth }));
}

/** Reads a listing to its end: `listAll((page) => issuer.listStatusLists(page))`. */
export async function listAll<Item>(
  list: (page: { page: number; size: number }) => Promise<{ content: Item[]; page: PageInfo }>,
): Promise<Item[]> {
  const items: Item[] = [];
  for (let number = 0; ; number++) {
    const { content, page } = await list({ page: number, size: 200 });
    items.push(...content);
    if (number + 1 >= page.totalPages) return items;
  }
}
