/** Input that breaks its format. The message gives the cause and may be shown to whoever sent the input. */
export class FormatError extends Error {
  override readonly name: string = 'FormatError';
}

export function messageOf(error: unknown): string {
  const { message, code } = (error ?? {}) as { message?: unknown; code?: unknown };
  if (typeof message === 'string' && message !== '') return message;
  // A connection that failed on every address has a code and no message.
  return typeof code === 'string' ? code : String(error);
}

const MAX_QUOTE_LENGTH = 300;

/** Shows foreign input in a message: escaped, and cut so that a large input cannot make a large error. */
export function quote(value: unknown): string {
  if (value === undefined) return '(none)';
  const text = JSON.stringify(value);
  return text.length > MAX_QUOTE_LENGTH ? `${text.slice(0, MAX_QUOTE_LENGTH)}…` : text;
}

export function showBytes(bytes: number): string {
  const mebibytes = bytes / 2 ** 20;
  return Number.isInteger(mebibytes) ? `${mebibytes} MiB (${bytes} bytes)` : `${bytes} bytes`;
}
