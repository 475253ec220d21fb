import { type Fetch, FetchError } from '@svc-trust/did';
import { LRUCache } from 'lru-cache';

// A failure that took this long shows a host that hangs. One that refuses is fast by itself.
const HANGING_MS = 2000;
const WAIT_WHILE_DOWN_MS = 500;
const DOWN_FOR_MS = 15_000;

interface Host {
  answeredAt: number;
  downUntil: number;
  isProbed: boolean;
}

/**
 * While a host hangs, its callers wait half a second and not five. One request in the background still gets the full
 * time, so a host that comes back slow is noticed too. Any answer ends the short waits. For GET alone.
 */
export function failingFast(fetch: Fetch): Fetch {
  const hosts = new LRUCache<string, Host>({ max: 1000 });
  return async (url, request) => {
    const origin = URL.parse(url)?.origin.slice(0, 300) ?? '';
    const host = hosts.get(origin) ?? { answeredAt: 0, downUntil: 0, isProbed: false };
    hosts.set(origin, host);
    const ask = async (timeoutMs = request.timeoutMs): ReturnType<Fetch> => {
      const start = performance.now();
      try {
        const answer = await fetch(url, { ...request, timeoutMs });
        Object.assign(host, { answeredAt: performance.now(), downUntil: 0 });
        return answer;
      } catch (error) {
        const now = performance.now();
        if (now - start > HANGING_MS && host.answeredAt < start) host.downUntil = now + DOWN_FOR_MS;
        throw error;
      }
    };
    if (host.downUntil < performance.now()) return ask();
    if (!host.isProbed) {
      host.isProbed = true;
      void ask()
        .catch(() => undefined)
        .finally(() => (host.isProbed = false));
    }
    return ask(WAIT_WHILE_DOWN_MS).catch((error: unknown) => {
      if (error instanceof FetchError)
        error.message += '; its host has not been answering, so the wait is cut short';
      throw error;
    });
  };
}
