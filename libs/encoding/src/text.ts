import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { FormatError } from './errors';

/** For files and bodies: UTF-8, or UTF-16 with a byte order mark as PowerShell writes it. The mark is dropped. */
export function decodeText(bytes: Uint8Array, what: string): string {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new FormatError(`${what} is not valid UTF-8 text; save it as UTF-8`);
  }
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** For the parts of a token, whose standards allow UTF-8 alone. */
export function decodeUtf8(bytes: Uint8Array, what: string): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw new FormatError(`${what} is not valid UTF-8`);
  }
}

/** Drops the spaces and the pair of quotes that env files and shells leave around a value. */
export function unquote(text: string): string {
  const trimmed = text.trim();
  return /^(["'])([^]*)\1$/.exec(trimmed)?.[2]?.trim() ?? trimmed;
}
