import { type Fetch, type FetchAnswer, FetchError, type FetchRequest } from '@svc-trust/did';
import { isObject, type JsonObject, messageOf, quote } from '@svc-trust/encoding';
import { traceCall } from '@svc-trust/tracing';
import { Agent, type Dispatcher, Pool, ProxyAgent } from 'undici';
import { exchange } from './exchange';
import { checkBeforeProxy, checkedLookup } from './lookup';
import { admit, type OutboundPolicy, portOf, type Reach } from './policies';
import { Proxies, proxyName, type ProxySettings } from './proxy';

const TIMEOUT_MS = 5000;
const REDIRECTS = [301, 302, 303, 307, 308];

/** All outbound HTTP of a service: five seconds in all, a cap on the answer, and no redirects unless asked for. */
export class Outbound {
  readonly proxies: Proxies;
  // One pool for each reach and each proxy, so that a connection is never reused under a stricter policy.
  private readonly dispatchers = new Map<string, Dispatcher>();

  constructor(settings: ProxySettings = {}) {
    this.proxies = new Proxies(settings);
  }

  /** With `maxBytes: 0` the answer's body is dropped unread. */
  fetchUnder(policy: OutboundPolicy): Fetch {
    return async (target, options) => {
      const deadline = new AbortController();
      const { timeoutMs = TIMEOUT_MS } = options;
      const timer = setTimeout(
        () => deadline.abort(new FetchError(`no answer within ${timeoutMs / 1000} s`)),
        timeoutMs,
      );
      const send: Fetch = (url, request) => this.send(url, request, policy, deadline.signal);
      try {
        return await followRedirects(target, options, send);
      } catch (error) {
        throw new FetchError(messageOf(error), withoutSecrets(target));
      } finally {
        clearTimeout(timer);
      }
    };
  }

  async close(): Promise<void> {
    await Promise.all([...this.dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
  }

  private async send(
    target: string,
    options: FetchRequest,
    policy: OutboundPolicy,
    deadline: AbortSignal,
  ): Promise<FetchAnswer> {
    const { url, reach } = admit(target, policy);
    const proxy = this.proxies.proxyFor(url);
    if (proxy) await checkBeforeProxy(url, reach);
    const { method = 'GET' } = options;
    // No traceparent goes out: it would let an issuer's host tell which reads belong to one presentation.
    const attempt = (): Promise<FetchAnswer> =>
      traceCall(
        exchange(url, options, this.dispatcherFor(reach, proxy), deadline),
        () => [
          method,
          {
            'http.request.method': method,
            'server.address': url.hostname,
            'server.port': Number(portOf(url)),
          },
        ],
        ({ status }) => ({ 'http.response.status_code': status }),
      );
    try {
      // undici does not heed the signal while a proxy keeps it waiting for a tunnel.
      return await untilAborted(deadline, () =>
        attempt().catch((error: unknown) => {
          if (isClosedSocket(error) && method === 'GET') return attempt();
          throw error;
        }),
      );
    } catch (error) {
      const cause = messageOf(deadline.aborted ? deadline.reason : error);
      throw new FetchError(proxy ? `${cause} (through the proxy ${proxyName(proxy)})` : cause);
    }
  }

  private dispatcherFor(reach: Reach, proxy: string | undefined): Dispatcher {
    let dispatcher = this.dispatchers.get(proxy ?? reach);
    if (!dispatcher) {
      dispatcher = proxy
        ? proxyAgent(proxy)
        : new Agent({ connect: { lookup: checkedLookup(reach), timeout: TIMEOUT_MS } });
      this.dispatchers.set(proxy ?? reach, dispatcher);
    }
    return dispatcher;
  }
}

function proxyAgent(uri: string): ProxyAgent {
  const { username, password } = new URL(uri);
  return new ProxyAgent({
    uri,
    // undici would send nothing for a user without a password.
    token:
      username && !password
        ? `Basic ${Buffer.from(`${decodeURIComponent(username)}:`).toString('base64')}`
        : undefined,
    // Proxies commonly refuse a tunnel to any port but 443, so plain http is handed over as a request.
    proxyTunnel: false,
    proxyTls: { timeout: TIMEOUT_MS },
    requestTls: { timeout: TIMEOUT_MS },
    clientFactory: (origin, options) => new Pool(origin, { ...options, headersTimeout: TIMEOUT_MS }),
  });
}

function untilAborted<Result>(signal: AbortSignal, task: () => Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason as Error), { once: true });
    task().then(resolve, reject);
  });
}

/** Each step goes through `send`, and so is judged as the first was. */
async function followRedirects(target: string, options: FetchRequest, send: Fetch): Promise<FetchAnswer> {
  const { maxRedirects = 0 } = options;
  let [url, answer] = [target, await send(target, options)];
  for (let count = 0; maxRedirects > 0 && REDIRECTS.includes(answer.status); count++) {
    if (count === maxRedirects) throw new FetchError(`it exceeds the limit of ${maxRedirects} redirects`);
    const { location } = answer.headers;
    const next = location ? URL.parse(location, url)?.href : undefined;
    if (!next) throw new FetchError(`it answered HTTP ${answer.status} with no usable Location`);
    // An ETag means something only at the URL that gave it.
    const { 'if-none-match': _sent, ...headers } = options.headers ?? {};
    const moved = await send(next, { ...options, headers }).catch((error: unknown) => {
      throw new FetchError(`it redirects to ${quote(withoutSecrets(next))}: ${messageOf(error)}`);
    });
    [url, answer] = [next, { ...moved, headers: { ...moved.headers, etag: undefined } }];
  }
  return answer;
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
