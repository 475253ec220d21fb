import { FormatError } from '../errors';
import { parseJson } from './json';
import { decodeText } from './text';

const BASE64URL = /^[\w-]*$/;

/** Node's own decoder skips characters it does not know, which would give one token many spellings. */
export function decodeBase64url(text: string, what: string): Buffer {
  if (!BASE64URL.test(text) || text.length % 4 === 1) throw new FormatError(`${what} is not base64url`);
  return Buffer.from(text, 'base64url');
}

export function decodeBase64urlJson(text: string, what: string): unknown {
  return parseJson(decodeText(decodeBase64url(text, what), what), what);
}

export function encodeBase64urlJson(value: unknown): string {
  return Buffer.from(JSON.stringify(value)).toString('base64url');
}
