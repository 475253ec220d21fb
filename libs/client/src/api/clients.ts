import { setTimeout as sleep } from 'node:timers/promises';
import { type CallOptions, type ClientOptions, connect } from './connection';
import * as operations from './generated/operations';
import type { BulkChange, CredentialFilter, CredentialRow, Verification } from './generated/types';
import { eachOf } from './pages';
import { withRetries } from './retry';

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

export interface ProgressOptions extends CallOptions {
  onProgress?: (change: BulkChange) => void;
}

export type IssuerClient = ReturnType<typeof operations.issuerOperations> & {
  /** All that match, over any number of pages: `for await (const row of issuer.findCredentials({ tag }))`. */
  findCredentials: (filter?: CredentialFilter, options?: CallOptions) => AsyncGenerator<CredentialRow>;
  /** Resolves once a change in bulk is done and published. */
  waitForStatusChange: (id: string, options?: ProgressOptions) => Promise<BulkChange>;
};

const WAIT_SEC = 25;
const POLL_INTERVAL_MS = 250;

export function verifierClient(options: ClientOptions): VerifierClient {
  const api = operations.verifierOperations(connect(options));
  const waitForResult: VerifierClient['waitForResult'] = async (id, { responseCode, ...call } = {}) => {
    const query = { wait: WAIT_SEC, response_code: responseCode };
    for (;;) {
      const verification = await withRetries(() => api.getVerification(id, query, call), call.signal);
      if (verification.state !== 'PENDING') return verification;
    }
  };
  return { ...api, waitForResult };
}

export function issuerClient(options: ClientOptions): IssuerClient {
  const api = operations.issuerOperations(connect(options));
  return {
    ...api,
    findCredentials: (filter, call) =>
      eachOf((page) => withRetries(() => api.listCredentials({ ...filter, ...page }, call), call?.signal)),
    waitForStatusChange: async (id, { onProgress, ...call } = {}) => {
      for (;;) {
        const change = await withRetries(() => api.getStatusChange(id, call), call.signal);
        onProgress?.(change);
        if (change.state === 'done') return change;
        await sleep(POLL_INTERVAL_MS, undefined, { signal: call.signal });
      }
    },
  };
}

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
