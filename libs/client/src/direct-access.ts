import { type Fetch, FetchError, type ResolverOptions } from '@svc-trust/did';
import { messageOf } from '@svc-trust/encoding';

const TIMEOUT_MS = 10_000;

const directFetch: Fetch = async (url, { maxBytes, maxRedirects, timeoutMs = TIMEOUT_MS, ...request }) => {
  try {
    const answer = await fetch(url, {
      ...request,
      redirect: maxRedirects ? 'follow' : 'manual',
      signal: AbortSignal.timeout(timeoutMs),
    });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of (answer.body ?? []) as AsyncIterable<Uint8Array>) {
      size += chunk.length;
      if (size > maxBytes) throw new Error(`the answer exceeds the limit of ${maxBytes} bytes`);
      chunks.push(chunk);
    }
    return {
      status: answer.status,
      headers: Object.fromEntries(answer.headers),
      body: Buffer.concat(chunks),
    };
  } catch (error) {
    throw new FetchError(messageOf((error as Error).cause ?? error), url);
  }
};

/** How a tool on a person's own machine resolves DIDs: unlike a service, it may reach their private network. */
export function directAccess(allowInsecureLoopback: boolean): ResolverOptions {
  return {
    fetch: directFetch,
    now: () => new Date(),
    clockSkewSec: 60,
    plainLocalhost: allowInsecureLoopback,
  };
}
