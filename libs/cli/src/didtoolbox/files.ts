import { readFileSync } from 'node:fs';
import { decodeText, FormatError, messageOf } from '@svc-trust/crypto';
import { type LogEntry, type LogState, parseLog, verifyLog } from '@svc-trust/did';

export const CLOCK_SKEW_MS = 60_000;

export function note(text: string): void {
  process.stderr.write(`${text}\n`);
}

/** Reads a file through a parser, and names the file in whatever goes wrong. */
export function readFile<Value>(path: string, parse: (text: string) => Value): Value {
  try {
    const text = decodeText(readFileSync(path), 'it');
    if (text.trim() === '') throw new FormatError('it is empty; did a redirect (>) overwrite it?');
    return parse(text);
  } catch (error) {
    const isMissing = (error as { code?: string }).code === 'ENOENT';
    throw new FormatError(`${path}: ${isMissing ? 'there is no such file' : messageOf(error)}`);
  }
}

export function verifyText(text: string): { entries: LogEntry[]; state: LogState } {
  const entries = parseLog(text);
  return { entries, state: verifyLog(entries, { notAfter: new Date(Date.now() + CLOCK_SKEW_MS) }) };
}

export function readActiveLog(path: string): ReturnType<typeof verifyText> {
  const log = readFile(path, verifyText);
  if (log.state.deactivated) throw new FormatError(`${path}: the DID is deactivated`);
  return log;
}
