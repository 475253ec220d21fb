import { FormatError } from './errors';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Decodes UTF-8, or UTF-16 with a byte order mark as PowerShell writes it. The mark is dropped. */
export function decodeText(bytes: Uint8Array, what: string): string {
  try {
    if (bytes[0] === 0xff && bytes[1] === 0xfe)
      return new TextDecoder('utf-16le', { fatal: true }).decode(bytes);
    if (bytes[0] === 0xfe && bytes[1] === 0xff)
      return new TextDecoder('utf-16be', { fatal: true }).decode(bytes);
    return utf8.decode(bytes);
  } catch {
    throw new FormatError(`${what} is not valid UTF-8 text; save it as UTF-8`);
  }
}

/** Drops the spaces and the pair of quotes that env files and shells leave around a value. */
export function unquote(text: string): string {
  const trimmed = text.trim();
  return /^(["'])([^]*)\1$/.exec(trimmed)?.[2]?.trim() ?? trimmed;
}
