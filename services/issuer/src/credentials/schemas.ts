import { anyObject } from '@svc-trust/validation';
import * as z from 'zod';

// The handlers check the requests member by member, because OpenID4VCI gives each fault a code of its own.
export const credentialRequest = z
  .object({
    credential_configuration_id: z.string().optional(),
    credential_identifier: z
      .string()
      .optional()
      .describe('In its place, if the token came with authorization_details.'),
    proofs: z.object({ jwt: z.array(z.string()).optional(), attestation: z.array(z.string()).optional() }),
    credential_response_encryption: anyObject.optional(),
  })
  .meta({ id: 'CredentialRequest' });

export const deferredRequest = z.object({
  transaction_id: z.string(),
  credential_response_encryption: anyObject.optional(),
});

const nextNonce = z.string().optional().describe("For the key proofs of the offer's next type.");

export const credentialResponse = z
  .object({
    credentials: z.array(z.object({ credential: z.string() })),
    notification_id: z.string().optional().describe('Always there, but under ISSUER_PROFILE=swiss.'),
    c_nonce: nextNonce,
  })
  .meta({ id: 'CredentialResponse' });
export type CredentialResponse = z.output<typeof credentialResponse>;

export const deferredResponse = z
  .object({ transaction_id: z.string(), interval: z.int(), c_nonce: nextNonce })
  .meta({ id: 'Deferral' });
export type DeferredResponse = z.output<typeof deferredResponse>;

export const plainOrEncrypted = <Plain>(
  plain: Plain,
): { 'application/json': Plain; 'application/jwt': z.ZodString } => ({
  'application/json': plain,
  'application/jwt': z.string().describe('A JWE of the JSON form.'),
});
