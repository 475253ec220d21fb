// Only the browser that began a sign-in can finish it: the secrets that the provider checks follow from its cookie.
import { randomToken, sha256 } from '@svc-trust/crypto';
import type { Exchange } from '@svc-trust/http';
import type { SignInSecrets } from '@svc-trust/openid';
import { parse as parseCookies } from 'cookie';
import type { Request } from 'express';
import { SIGN_IN_MS } from './take-request';

const isSecure = (issuerUrl: string): boolean => issuerUrl.startsWith('https:');

/** The prefix makes browsers refuse the cookie from a sibling host or over http. */
const nameAt = (issuerUrl: string): string => `${isSecure(issuerUrl) ? '__Host-' : ''}svc-issuance`;

export function browserSecretOf(issuerUrl: string, req: Request): string | undefined {
  const secret = parseCookies(req.headers.cookie ?? '')[nameAt(issuerUrl)];
  return secret && /^[\w-]{43}$/.test(secret) ? secret : undefined;
}

/** A browser keeps its secret, so that it can have several sign-ins under way. */
export function bindBrowser(issuerUrl: string, { req, res }: Exchange): string {
  const secret = browserSecretOf(issuerUrl, req) ?? randomToken();
  res.cookie(nameAt(issuerUrl), secret, {
    httpOnly: true,
    sameSite: 'lax',
    secure: isSecure(issuerUrl),
    maxAge: SIGN_IN_MS,
  });
  return secret;
}

export const secretsFor = (id: string, browserSecret: string): SignInSecrets => ({
  state: id,
  nonce: sha256(`nonce ${id} ${browserSecret}`),
  codeVerifier: sha256(`verifier ${id} ${browserSecret}`),
});
