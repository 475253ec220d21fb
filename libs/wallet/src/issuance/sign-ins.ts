import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { FormatError } from '@svc-trust/encoding';
import type { SignIn } from './authorize';

const MAX_STEPS = 12;

/** Picks an account on the local stack's sign-in page, with no browser. */
export function demoSignIn(account: string, redirectUri = 'svc-wallet://signed-in'): SignIn {
  async function open(start: string): Promise<string> {
    const cookies = new Map<string, string>();
    let [url, body] = [start, undefined as URLSearchParams | undefined];
    for (let step = 0; step < MAX_STEPS; step++) {
      if (url.startsWith(redirectUri)) return url;
      const headers = { cookie: [...cookies.values()].join('; ') };
      const answer = await fetch(url, { method: body ? 'POST' : 'GET', headers, body, redirect: 'manual' });
      for (const [pair = ''] of answer.headers.getSetCookie().map((line) => line.split(';')))
        cookies.set(pair.replace(/=.*/, ''), pair);
      const [location, page] = [answer.headers.get('location'), await answer.text()];
      if (location) [url, body] = [new URL(location, url).href, undefined];
      else if (!answer.ok)
        throw new FormatError(`the sign-in answered ${answer.status}: ${page.slice(0, 300)}`);
      else if (body || !page.includes('name="account"')) break;
      else body = new URLSearchParams({ account });
    }
    throw new FormatError(
      `the sign-in page is not that of the local stack, or it has no account "${account}"`,
    );
  }
  return { redirectUri, open };
}

/** The person uses a browser of their own, which comes back to a port on loopback. */
export async function browserSignIn(show: (url: string) => void): Promise<SignIn> {
  const server = createServer().listen(0, '127.0.0.1').unref();
  await once(server, 'listening');
  const redirectUri = `http://127.0.0.1:${(server.address() as AddressInfo).port}/signed-in`;
  async function open(url: string): Promise<string> {
    show(url);
    server.ref();
    for (;;) {
      const [req, res] = (await once(server, 'request')) as [IncomingMessage, ServerResponse];
      const isAnswer = req.url?.startsWith('/signed-in?');
      res
        .writeHead(isAnswer ? 200 : 404, { 'content-type': 'text/plain', connection: 'close' })
        .end('Go back to the terminal.');
      if (!isAnswer) continue;
      server.close();
      return new URL(req.url ?? '', redirectUri).href;
    }
  }
  return { redirectUri, open };
}
