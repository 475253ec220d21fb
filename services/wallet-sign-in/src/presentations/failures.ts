/** Why a sign-in did not succeed, with the OAuth error that the site gets if the person then goes back. */
export const OAUTH_ERRORS = {
  declined: ['access_denied', 'the person declined, or has no fitting credential'],
  timeout: ['access_denied', 'no wallet answered in time'],
  revoked: ['access_denied', 'the credential is revoked'],
  suspended: ['access_denied', 'the credential is suspended'],
  outdated: ['access_denied', 'the credential has expired, or is not valid yet'],
  untrusted: ['access_denied', 'the issuer of the credential is not trusted'],
  unmet: ['access_denied', 'the credential lacks a required claim or value'],
  invalid: ['access_denied', 'the presentation is not valid'],
  unavailable: ['temporarily_unavailable', 'credentials cannot be checked just now'],
  misconfigured: ['server_error', 'the verification of this scope is not set up correctly'],
} as const;

export type Failure = keyof typeof OAUTH_ERRORS;

const BY_ERROR_CODE: Partial<Record<string, Failure>> = {
  access_denied: 'declined',
  client_rejected: 'declined',
  credential_revoked: 'revoked',
  credential_suspended: 'suspended',
  jwt_expired: 'outdated',
  jwt_premature: 'outdated',
  issuer_not_accepted: 'untrusted',
  invalid_presentation_submission: 'unmet',
  presentation_submission_constraint_violated: 'unmet',
  public_key_of_issuer_unresolvable: 'unavailable',
  unresolvable_status_list: 'unavailable',
  wallet_unavailable: 'unavailable',
  // The wallet does not trust the verifier, or cannot read its request.
  invalid_client: 'misconfigured',
  invalid_request: 'misconfigured',
  invalid_scope: 'misconfigured',
  vp_formats_not_supported: 'misconfigured',
};

export const failureOf = (errorCode: string | null | undefined): Failure =>
  BY_ERROR_CODE[errorCode ?? ''] ?? 'invalid';

/** Its message is for the log, and holds no claim's value. */
export class SignInFailed extends Error {
  constructor(
    readonly failure: Failure,
    cause: string,
  ) {
    super(cause);
  }
}
