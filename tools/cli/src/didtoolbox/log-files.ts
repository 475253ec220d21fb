import { type LogEntry, type LogState, parseLog, verifyLog } from '@svc-trust/did';
import { FormatError } from '@svc-trust/encoding';
import { readFile } from '../terminal';

export const CLOCK_SKEW_MS = 60_000;

export function verifyText(text: string): { entries: LogEntry[]; state: LogState } {
  const entries = parseLog(text);
  return { entries, state: verifyLog(entries, { notAfter: new Date(Date.now() + CLOCK_SKEW_MS) }) };
}

export function readActiveLog(path: string): ReturnType<typeof verifyText> {
  const log = readFile(path, verifyText);
  if (log.state.deactivated) throw new FormatError(`${path}: the DID is deactivated`);
  return log;
}
