import type { KeyObject } from 'node:crypto';
import { algorithmOf, parsePrivateKey } from '@svc-trust/crypto';
import { didFileUrl, parseDid } from '@svc-trust/did';
import { FormatError, quote, unquote } from '@svc-trust/encoding';
import type { Parser } from './setting';

export { jsonFile } from './json-file';

export const text: Parser<string> = (value) => value;

export function integer(min: number, max = 2 ** 31 - 1): Parser<number> {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= min && Number(value) <= max) return Number(value);
    throw new FormatError(`${quote(value)} is not a whole number from ${min} to ${max}`);
  };
}

export const flag: Parser<boolean> = (value) => {
  if (/^(true|1|yes|on)$/i.test(value)) return true;
  if (/^(false|0|no|off)$/i.test(value)) return false;
  throw new FormatError(`${quote(value)} is neither true nor false`);
};

export function oneOf<const Choice extends string>(choices: readonly Choice[]): Parser<Choice> {
  return (value) => {
    const choice = choices.find((candidate) => candidate === value.toLowerCase());
    if (choice) return choice;
    throw new FormatError(`${quote(value)} is not one of ${choices.join(', ')}`);
  };
}

export function matching(pattern: RegExp, description: string): Parser<string> {
  return (value) => {
    if (pattern.test(value)) return value;
    throw new FormatError(`the value is not ${description}`);
  };
}

export const headerName = matching(/^[\w!#$%&'*+.^`|~-]+$/, 'the name of an HTTP header');

export const bearerSecret = matching(/^[!-~]{16,}$/, 'at least 16 ASCII characters without spaces');

/** Items are separated by commas or white space. */
export function list<Item>(item: Parser<Item>): Parser<Item[]> {
  return (value) => {
    const items = value
      .split(/[\s,]+/)
      .map(unquote)
      .filter(Boolean);
    if (items.length === 0) throw new FormatError('the list has no item');
    return items.map(item);
  };
}

const MAX_URL_LENGTH = 2000;

export function url(...schemes: string[]): Parser<string> {
  return (value) => {
    if (value.length > MAX_URL_LENGTH)
      throw new FormatError(`the URL exceeds the limit of ${MAX_URL_LENGTH} characters`);
    const parsed = URL.parse(value);
    if (parsed?.host && schemes.includes(parsed.protocol.slice(0, -1))) return value;
    throw new FormatError(
      `the value is not a URL that starts with ${schemes.map((name) => `${name}://`).join(' or ')}`,
    );
  };
}

/** An http(s) URL that paths are appended to. It comes back without a trailing slash. */
export const baseUrl: Parser<string> = (value) => {
  const { origin, pathname, username, password } = new URL(url('https', 'http')(value));
  if (/[?#]/.test(value) || username || password)
    throw new FormatError('the URL must have no query, fragment or user');
  return origin + pathname.replace(/\/+$/, '');
};

/** `host` for any port, or `host:port`. A pasted URL counts as its host. */
export const host: Parser<string> = (value) => {
  const bare = value.replace(/^https?:\/\//i, '').replace(/\/+$/, '');
  const parsed = /^[^/?#@*]+$/.test(bare) ? URL.parse(`http://${bare}`) : null;
  if (!parsed) throw new FormatError(`${quote(value)} is not a host or host:port`);
  return parsed.hostname + (/:\d+$/.exec(bare)?.[0] ?? '');
};

export const uriScheme: Parser<string> = (value) =>
  matching(/^[a-z][a-z0-9+.-]*$/i, 'a URI scheme')(value.replace(/:(\/\/)?$/, ''));

export const did: Parser<string> = (value) => {
  if (value.includes('#')) throw new FormatError('this is a key id; the DID is the part before the "#"');
  parseDid(value);
  return value;
};

/** As `did`, or a did:web. */
export const hostedDid: Parser<string> = (value) => {
  if (!value.startsWith('did:web:') || value.includes('#')) return did(value);
  didFileUrl(value, '');
  return value;
};

export const verificationMethod = matching(
  /^(did:[^#\s]+#|#)?[^#\s:]+$/,
  'a key id of the form <DID>#<name>',
);

export const signingKey: Parser<KeyObject> = (value) => {
  const key = parsePrivateKey(value);
  if (algorithmOf(key) === 'ES256') return key;
  throw new FormatError("this is an Ed25519 key, perhaps the DID's update key; a P-256 key is needed");
};
