import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import { brotliDecompressSync, unzipSync } from 'node:zlib';
import { isObject, type JsonObject, messageOf, quote } from '@svc-trust/crypto';
import { type Fetch, type FetchAnswer, FetchError, type FetchRequest } from '@svc-trust/did';
import { Agent, type Dispatcher, request } from 'undici';
import { admit, isWithinReach, type OutboundPolicy, type Reach } from './policies';

const TIMEOUT_MS = 5000;

// Lookups share a few threads and cannot be cancelled, so a name whose DNS hangs must hold only one of them.
const lookups = new Map<string, Promise<LookupAddress[]>>();

function addressesOf(hostname: string): Promise<LookupAddress[]> {
  const running =
    lookups.get(hostname) ?? lookup(hostname, { all: true }).finally(() => lookups.delete(hostname));
  lookups.set(hostname, running);
  return running;
}

/** The socket gets the very addresses that were checked, so a name cannot be rebound in between. */
function checkedLookup(reach: Reach): LookupFunction {
  return (hostname, options, callback) => {
    addressesOf(hostname).then(
      (addresses) => {
        const [first] = addresses;
        if (!first || !addresses.every(({ address }) => isWithinReach(address, reach))) {
          callback(new FetchError(`${quote(hostname)} does not resolve to a ${reach} address`), []);
        } else if (options.all) callback(null, addresses);
        else callback(null, first.address, first.family);
      },
      (error: unknown) => callback(error as Error, []),
    );
  };
}

/** All outbound HTTP of a service: no redirects, five seconds in all, and a cap on the answer. */
export class Outbound {
  // One pool for each reach, so that a connection is never reused under a stricter policy.
  private readonly agents = new Map<Reach, Agent>();

  /** With `maxBytes: 0` the answer's body is dropped unread. */
  fetchUnder(policy: OutboundPolicy): Fetch {
    return async (target, options) => {
      const deadline = new AbortController();
      const timer = setTimeout(() => deadline.abort(), TIMEOUT_MS);
      try {
        const { url, reach } = admit(target, policy);
        const attempt = (): Promise<FetchAnswer> =>
          exchange(url, options, this.agentFor(reach), deadline.signal);
        return await attempt().catch((error: unknown) => {
          if (isClosedSocket(error) && (options.method ?? 'GET') === 'GET') return attempt();
          throw error;
        });
      } catch (error) {
        const cause = deadline.signal.aborted ? `no answer within ${TIMEOUT_MS / 1000} s` : messageOf(error);
        throw new FetchError(cause, withoutSecrets(target));
      } finally {
        clearTimeout(timer);
      }
    };
  }

  async close(): Promise<void> {
    await Promise.all([...this.agents.values()].map((agent) => agent.destroy()));
  }

  private agentFor(reach: Reach): Agent {
    let agent = this.agents.get(reach);
    if (!agent) {
      agent = new Agent({ connect: { lookup: checkedLookup(reach), timeout: TIMEOUT_MS } });
      this.agents.set(reach, agent);
    }
    return agent;
  }
}

/** An answer's JSON object, or an empty one for anything else, such as a proxy's error page. */
export function objectIn({ body }: FetchAnswer): JsonObject {
  try {
    const json: unknown = JSON.parse(body.toString());
    return isObject(json) ? json : {};
  } catch {
    return {};
  }
}

/** A kept-alive connection can be closed by the server just as it is reused. */
const isClosedSocket = (error: unknown): boolean =>
  ['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE'].includes(String((error as { code?: string }).code));

const withoutSecrets = (url: string): string => url.replace(/\/\/[^/]*@/, '//').replace(/\?.*$/s, '');

async function exchange(
  url: URL,
  options: FetchRequest,
  dispatcher: Agent,
  signal: AbortSignal,
): Promise<FetchAnswer> {
  const { method = 'GET', body, maxBytes } = options;
  const headers = { 'user-agent': 'svc-trust', ...options.headers };
  const answer = await request(url, { method, headers, body, dispatcher, signal });
  const flat = Object.fromEntries(
    Object.entries(answer.headers).map(([name, value]) => [name, value?.toString()]),
  );
  if (maxBytes === 0) {
    // The status is the answer; a body that drags on must not turn it into a failure.
    await answer.body.dump({ limit: 64 * 1024 }).catch(() => undefined);
    return { status: answer.statusCode, headers: flat, body: Buffer.alloc(0) };
  }
  const bytes = await readCapped(answer, maxBytes);
  return {
    status: answer.statusCode,
    headers: flat,
    body: inflate(bytes, flat['content-encoding'], maxBytes),
  };
}

async function readCapped({ body }: Dispatcher.ResponseData, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > maxBytes) throw new FetchError(`the answer exceeds the limit of ${maxBytes} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** We ask for no compression, but some CDNs apply it anyway. */
function inflate(bytes: Buffer, encoding: string | undefined, maxOutputLength: number): Buffer {
  if (!encoding || encoding === 'identity' || bytes.length === 0) return bytes;
  try {
    return (encoding === 'br' ? brotliDecompressSync : unzipSync)(bytes, { maxOutputLength });
  } catch {
    throw new FetchError(
      `the answer does not inflate as ${quote(encoding)} within the limit of ${maxOutputLength} bytes`,
    );
  }
}
