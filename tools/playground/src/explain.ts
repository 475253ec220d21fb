// Codes and URLs stay in the list of calls. What the page says itself is a plain sentence.
import { ApiRefusal, ApiUnreachable } from '@svc-trust/client';
import { messageOf } from '@svc-trust/encoding';

/** Its message is meant for the person at the page. */
export class PlainRefusal extends Error {}

const NOT_DISCLOSED = 'The wallet left out a claim that was asked for, so the verifier refused the answer.';
const GONE = 'This request has been answered already, or has expired. Make a new one.';

const SENTENCES: Partial<Record<string, string>> = {
  credential_suspended:
    'The issuer has suspended this credential, so the verifier refused it. It works again once it is reinstated.',
  credential_revoked:
    'The issuer has revoked this credential, so the verifier refused it. Revoking cannot be undone.',
  invalid_presentation_submission: NOT_DISCLOSED,
  access_denied: 'The person declined, so the wallet sent nothing about them.',
  issuer_not_accepted: 'The credential is from an issuer that this verifier does not trust.',
  jwt_expired: 'The credential has expired, so the verifier refused it.',
  holder_binding_mismatch: 'The wallet did not prove that the credential is its own.',
  invalid_grant: 'This offer has been used already, or has expired. Create a new one.',
  authorization_request_object_not_found: GONE,
  verification_process_closed: GONE,
};

/** Why a verification has failed. */
export const explainVerdict = (code: string, description: string | null): string =>
  SENTENCES[code] ?? `The answer was refused: ${description ?? code}.`;

/** Why a step could not be done. */
export function explainError(error: unknown): string {
  if (error instanceof PlainRefusal) return error.message;
  if (error instanceof ApiUnreachable) return 'A service does not answer. Wait a moment, and try again.';
  if (!(error instanceof ApiRefusal)) return `That did not work: ${messageOf(error)}.`;
  const known = SENTENCES[error.code ?? ''];
  if (known) return known;
  if (error.status === 404)
    return 'The service no longer has this record. It may have expired, so make a new one.';
  return `The service refused this: ${error.detail ?? `it answered ${error.status}`}.`;
}
