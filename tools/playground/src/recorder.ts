import { AsyncLocalStorage } from 'node:async_hooks';
import { FormatError } from '@svc-trust/encoding';
import { inspectToken } from '@svc-trust/wallet';
import type { ShownCall, ShownToken } from './messages';

const recording = new AsyncLocalStorage<ShownCall[] | undefined>();

const shellWord = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

function curlOf({ method, url, headers }: Request, body: string): string {
  return [
    `curl${method === 'GET' ? '' : ` -X ${method}`} ${shellWord(url)}`,
    ...[...headers].map(([name, value]) => `-H ${shellWord(`${name}: ${value}`)}`),
    ...(body ? [`--data-raw ${shellWord(body)}`] : []),
  ].join(' \\\n  ');
}

const textOf = ({ method, url, headers }: Request, body: string): string =>
  [`${method} ${url}`, ...[...headers].map(([name, value]) => `${name}: ${value}`), '', body]
    .join('\n')
    .trim();

// A wallet's other calls use something up: a code, a nonce, a proof, or the request that they answer.
const REPEATABLE = /^\/(management|\.well-known|api\/v\d|oid4vci\/api\/nonce)\b/;

function tokensIn(...texts: string[]): ShownToken[] {
  // A form spells "~" and the quote before a token as escapes.
  const text = texts
    .join(' ')
    .replace(/%7E/gi, '~')
    .replace(/%[0-9a-f]{2}/gi, ' ');
  return [...new Set(text.match(/\beyJ[\w.~-]+/g))].flatMap((token) => {
    try {
      const { kind, decoded } = inspectToken(token);
      return { kind, decoded };
    } catch (error) {
      if (error instanceof FormatError) return [];
      throw error;
    }
  });
}

/** Wraps this process's fetch, so that what the page shows is what the client and the wallet really sent. */
export function recordFetches(): void {
  const { fetch } = globalThis;
  globalThis.fetch = async (url, init) => {
    const calls = recording.getStore();
    const answer = await fetch(url, init);
    if (!calls) return answer;
    const request = new Request(url, init);
    const [sent, received] = [await request.text(), await answer.clone().text()];
    // DPoP starts with a refusal that only brings a nonce, which would read as a fault.
    if (answer.status === 400 && received.includes('"use_dpop_nonce"')) return answer;
    const { pathname } = new URL(request.url);
    const isRepeatable = REPEATABLE.test(pathname);
    calls.push({
      title: `${request.method} ${pathname}`,
      request: (isRepeatable ? curlOf : textOf)(request, sent),
      isRepeatable,
      status: answer.status,
      answer: received,
      tokens: tokensIn(request.headers.get('dpop') ?? '', sent, received),
    });
    return answer;
  };
}

/** Adds the task's calls to `calls`. Without that, they are left out of any recording. */
export function record<Result>(calls: ShownCall[] | undefined, task: () => Result): Result {
  return recording.run(calls, task);
}
