// The registry checks a log too. Checking it here first tells which of the usual mistakes was made.
import { isDidAt, parseLog, verifyLog } from '@svc-trust/did';
import { decodeText, FormatError } from '@svc-trust/encoding';
import { type MessageKey } from '../messages';

/** PEM, or the private member of a JWK or a Multikey. */
export const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY|"(d|secretKeyMultibase)"\s*:/;

/** `detail` is the library's or the registry's own wording. */
export class LogFault extends Error {
  constructor(
    readonly explanation: MessageKey,
    readonly detail?: string,
  ) {
    super(explanation);
  }
}

function explained<Result>(explanation: MessageKey, step: () => Result): Result {
  try {
    return step();
  } catch (error) {
    throw error instanceof FormatError ? new LogFault(explanation, error.message) : error;
  }
}

/** Returns the text of a sound log for the entry at this URL, or throws a LogFault. */
export function readLog(file: Buffer, url: string, notAfter: Date): string {
  const text = explained('log.unreadable', () => decodeText(file, 'the file'));
  if (text.trim() === '') throw new LogFault('log.empty');
  if (PRIVATE_KEY.test(text)) throw new LogFault('log.privateKey');
  const entries = explained('log.unreadable', () => parseLog(text));
  const { did } = explained('log.invalid', () => verifyLog(entries, { notAfter }));
  if (!isDidAt(did, url)) throw new LogFault('log.elsewhere', did);
  return text;
}
