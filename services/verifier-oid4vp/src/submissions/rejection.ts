import type { Outcome } from '@svc-trust/verifications';

const MAX_DESCRIPTION_LENGTH = 500;

/** The codes that are a wallet's to give. With any other, it could forge a verdict such as credential_revoked. */
const WALLET_CODES = new Set([
  'access_denied',
  'client_rejected',
  'invalid_client',
  'invalid_presentation_definition',
  'invalid_presentation_definition_reference',
  'invalid_presentation_definition_uri',
  'invalid_request',
  'invalid_request_uri_method',
  'invalid_scope',
  'invalid_transaction_data',
  'vp_formats_not_supported',
  'wallet_unavailable',
]);

export function rejectionOutcome(error: string, description: string | undefined): Outcome {
  return {
    walletResponse: {
      error_code: WALLET_CODES.has(error) ? error : 'client_rejected',
      // The cut must not leave half of a surrogate pair behind.
      error_description:
        description?.slice(0, MAX_DESCRIPTION_LENGTH).replace(/[\uD800-\uDBFF]$/, '') ?? null,
      credential_subject_data: null,
    },
  };
}
