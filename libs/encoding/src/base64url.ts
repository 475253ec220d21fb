import { FormatError, quote } from './errors';
import { parseJson } from './json';
import { decodeUtf8 } from './text';

const BASE64URL = /^[\w-]*$/;

/** Node's own decoder skips characters it does not know, which would give one token many spellings. */
export function decodeBase64url(text: string, what: string): Buffer {
  if (BASE64URL.test(text) && text.length % 4 !== 1) return Buffer.from(text, 'base64url');
  throw new FormatError(`${what} is not base64url: ${whyNotBase64url(text)}`);
}

function whyNotBase64url(text: string): string {
  const causes = [
    /=$/.test(text) && 'it ends in "=" padding, which must be left out',
    /[+/]/.test(text) && 'it has "+" or "/" of plain base64, where base64url has "-" and "_"',
    /\s/.test(text) && 'it has a space or a line break',
    /%[0-9a-f]{2}/i.test(text) && 'it is still percent-encoded',
  ].filter(Boolean);
  if (causes.length > 0) return causes.join(', and ');
  const [stray] = /[^\w-]/u.exec(text) ?? [];
  return stray ? `it has the character ${quote(stray)}` : 'its length shows that it was cut off';
}

export function decodeBase64urlJson(text: string, what: string): unknown {
  return parseJson(decodeUtf8(decodeBase64url(text, what), what), what);
}

export function encodeBase64urlJson(value: unknown): string {
  return Buffer.from(JSON.stringify(value)).toString('base64url');
}
