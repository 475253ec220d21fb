import { FormatError, quote } from '@svc-trust/encoding';
import { isLoopbackHost, parse, type Parser } from '@svc-trust/settings';

// A browser would run or show these itself, and hand them to no wallet.
const NOT_FOR_WALLETS = /^(javascript|vbscript|data|blob|file|filesystem|about|view-source|ftp|wss?):$/;

/** Wallets are not registered, so they name their own: https, loopback, or an app's scheme (RFC 8252). */
export function checkRedirectUri(uri: string): string {
  const url = uri.length <= 2000 && !/[^!-~]/.test(uri) ? URL.parse(uri) : null;
  if (!url) throw new FormatError(`${quote(uri)} is not an absolute URI of at most 2000 ASCII characters`);
  if (uri.includes('#')) throw new FormatError(`${quote(uri)} must have no fragment`);
  if (NOT_FOR_WALLETS.test(url.protocol) || (url.protocol === 'http:' && !isLoopbackHost(url.hostname)))
    throw new FormatError(`${quote(uri)} must be https, or have the scheme of an app`);
  return uri;
}

export const redirectUris: Parser<string[]> = parse.list(checkRedirectUri);

/** An app on a desktop listens on whichever port is free. */
export function isSameRedirectUri(one: string, other: string): boolean {
  const withoutPort = (uri: string): string =>
    uri.replace(/^(http:\/\/(?:[\w.]+|\[::1\])):\d+(?=[/?]|$)/, '$1');
  return withoutPort(one) === withoutPort(other);
}

/** It leaves the wallet's own query as it is. */
export function withParameters(uri: string, parameters: Record<string, string | undefined>): string {
  const given = Object.entries(parameters).filter(
    (entry): entry is [string, string] => entry[1] !== undefined,
  );
  return uri + (uri.includes('?') ? '&' : '?') + new URLSearchParams(given).toString();
}
