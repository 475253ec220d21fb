import { uuid, warningList } from '@svc-trust/http';
import { anyObject } from '@svc-trust/validation';
import { clientIdOf, PROFILES, requestObjectUrl, type Verification } from '@svc-trust/verifications';
import * as z from 'zod';
import type { Config } from '../config';
import { dcqlQuery } from '../queries/dcql-query';
import { presentationDefinition } from '../queries/presentation-definition';
import { verificationPurpose } from './create-request';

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
      .object({ vp_token: z.unknown(), presentation_submission: z.unknown().optional() })
      .optional()
      .describe('The presentations as they were received, with include=evidence.'),
    verification_url: z.string(),
    verification_deeplink: z.string(),
    warnings: warningList.optional(),
  })
  .meta({ id: 'Verification' });

export function showVerification(
  { id, state, request, walletResponse, evidence }: Verification,
  settings: Config,
): z.output<typeof shownVerification> {
  const url = requestObjectUrl(id, request);
  const scheme = settings.DEEPLINK_SCHEMA ?? PROFILES[request.profile].deeplinkScheme;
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
    verification_deeplink: `${scheme}://?client_id=${encodeURIComponent(clientIdOf(request))}&request_uri=${encodeURIComponent(url)}`,
    warnings: request.warnings,
  };
}
