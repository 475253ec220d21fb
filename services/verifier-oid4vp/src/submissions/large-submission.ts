// Parsed JSON can take thirty times its size. So a very large submission is taken only if its size comes from long
// texts, such as images.
import { countMarks, FormatError, MAX_DENSE_BYTES, showBytes } from '@svc-trust/encoding';
import type { DcqlSubmission, ExchangeSubmission } from './read-submission';

const MAX_MARKS = 100_000;

export function checkLargeSubmission(submission: DcqlSubmission | ExchangeSubmission): void {
  const refuse = (rule: string): FormatError =>
    new FormatError(`vp_token: beyond ${showBytes(MAX_DENSE_BYTES)}, ${rule}`);
  if (submission.kind !== 'dcql') throw refuse('it must answer a DCQL query');
  let marks = 0;
  const count = (text: string | Buffer, characters: string): void => {
    marks += countMarks(text, characters, MAX_MARKS);
    if (marks > MAX_MARKS) throw refuse(`its credentials may hold ${MAX_MARKS} JSON values`);
  };
  for (const token of [...submission.presentations.values()].flat()) {
    if (typeof token !== 'string' || !token.includes('~')) throw refuse('it may hold only SD-JWTs');
    count(token, '.~');
    for (const part of token.split(/[.~]/)) count(Buffer.from(part, 'base64url'), '[{,');
  }
}
