import { uuid, warningList } from '@svc-trust/http';
import { anyObject } from '@svc-trust/validation';
import { requestObjectUrl, type Verification } from '@svc-trust/verifications';
import * as z from 'zod';
import type { Config } from '../config';
import { dcqlQuery } from '../queries/dcql-query';
import { presentationDefinition } from '../queries/presentation-definition';
import { verificationPurpose } from './create-request';
import { deeplinkOf } from './deeplink';

export const VERIFICATIONS = '/management/api/verifications';

const shownResponse = z
  .object({
    error_code: z
      .string()
      .nullable()
      .meta({ examples: ['credential_revoked'] }),
    error_description: z.string().nullable(),
    credential_subject_data: z
      .record(z.string(), z.array(anyObject))
      .nullable()
      .describe('The disclosed claims, by the id of their credential query or input descriptor.'),
  })
  .meta({ id: 'WalletResponse' });

export const shownVerification = z
  .object({
    id: uuid,
    request_nonce: z.string(),
    state: z.enum(['PENDING', 'SUCCESS', 'FAILED']),
    dcql_query: dcqlQuery.optional(),
    presentation_definition: presentationDefinition.optional(),
    verification_purpose: verificationPurpose.optional(),
    wallet_response: shownResponse.nullable(),
    evidence: z
      .object({
        vp_token: z.unknown(),
        presentation_submission: z.unknown().optional(),
        session_transcript: z.string().optional().describe('In hex, for checking an mdoc later.'),
      })
      .optional()
      .describe('The presentations as they were received, with include=evidence.'),
    verification_url: z.string(),
    verification_deeplink: z.string(),
    digital_credentials_url: z
      .string()
      .optional()
      .describe('With an origin: where the page gets its requests, and posts the answer.'),
    reference: z.string().optional(),
    warnings: warningList.optional(),
  })
  .meta({ id: 'Verification' });

export function showVerification(
  verification: Verification,
  settings: Config,
): z.output<typeof shownVerification> {
  const { id, state, request, walletResponse, evidence } = verification;
  const url = requestObjectUrl(id, request);
  return {
    id,
    request_nonce: request.nonce,
    state,
    presentation_definition: request.presentationDefinition,
    dcql_query: request.dcqlQuery,
    verification_purpose: request.purpose,
    wallet_response: walletResponse ?? null,
    evidence,
    verification_url: url,
    verification_deeplink: deeplinkOf(verification, settings.DEEPLINK_SCHEMA),
    digital_credentials_url: request.origin && `${url}/digital-credentials`,
    reference: request.reference,
    warnings: request.warnings,
  };
}
