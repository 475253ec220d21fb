import { Agent } from 'undici';

export interface Answer {
  status: number;
  text: string;
  retryAfter?: unknown;
}

export interface Call {
  method?: 'GET' | 'POST' | 'PUT';
  headers?: Record<string, string>;
  body?: string;
}

export const JSON_TYPE = { 'content-type': 'application/json' };
export const FORM_TYPE = { 'content-type': 'application/x-www-form-urlencoded' };

const agent = new Agent();

/** The leanest client that undici has, because the load shares its cores with what it measures. */
export function call(url: string, { method = 'GET', headers, body }: Call = {}): Promise<Answer> {
  const pathStart = url.indexOf('/', 'http://'.length);
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let status = 0;
    let retryAfter: unknown;
    agent.dispatch(
      { origin: url.slice(0, pathStart), path: url.slice(pathStart), method, headers, body },
      {
        onRequestStart: () => undefined,
        onResponseStart: (_controller, statusCode, given) =>
          void ([status, retryAfter] = [statusCode, given['retry-after']]),
        onResponseData: (_controller, chunk) => void chunks.push(chunk),
        onResponseEnd: () => resolve({ status, retryAfter, text: Buffer.concat(chunks).toString() }),
        onResponseError: (_controller, error) => reject(error),
      },
    );
  });
}

/** A refusal stops the benchmark: it would be cheaper than the work that is to be measured. */
export async function succeed(url: string, request?: Call): Promise<string> {
  const { status, text } = await call(url, request);
  if (status !== 200) throw new Error(`${url} answered ${status}: ${text}`);
  return text;
}

let wallets = 0;

/** Each wallet has an address of its own, as behind an ingress, so the rate limit counts without refusing. */
export function newWallet(): Record<string, string> {
  wallets++;
  return { 'x-forwarded-for': `10.${(wallets >> 16) & 255}.${(wallets >> 8) & 255}.${wallets & 255}` };
}
