import { type DcqlQuery, withVerifiedAlgorithms } from '@svc-trust/credentials';
import { anyObject, describedAs } from '@svc-trust/validation';
import { PROFILES, redirectParameters, RESPONSE_MODES, type Verification } from '@svc-trust/verifications';
import * as z from 'zod';
import type { Verifier } from '../verifier';

export const requestObject = z
  .object({
    client_id: z.string(),
    client_id_scheme: z.literal('did').optional(),
    response_type: z.literal('vp_token'),
    response_mode: z.enum(RESPONSE_MODES),
    response_uri: z.string(),
    nonce: z.string(),
    state: z.string(),
    version: z.string().optional().describe('There whenever the verifier is named by its DID.'),
    profile_version: z.string().optional(),
    scope: z
      .string()
      .optional()
      .describe('In place of dcql_query, which is then in a statement in verifier_info.'),
    wallet_nonce: z.string().optional(),
    transaction_data: z.array(z.string()).optional(),
    verifier_info: z.array(anyObject).optional(),
    dcql_query: describedAs(z.custom<DcqlQuery>(), anyObject).optional(),
    presentation_definition: anyObject.optional(),
    verification_purpose: anyObject.optional(),
    client_metadata: anyObject,
  })
  .meta({ id: 'RequestObject' });
type RequestObject = z.output<typeof requestObject>;

export function buildRequestObject({ clientMetadata }: Verifier, verification: Verification): RequestObject {
  const { id, request } = verification;
  return {
    ...redirectParameters(id, request),
    client_id_scheme: PROFILES[request.profile].clientIdScheme,
    // It is not OpenID4VP's own, and only the wallets that know DIDs ask for it.
    version: request.verifierDid && '1.0',
    presentation_definition: request.presentationDefinition && {
      id,
      ...withVerifiedAlgorithms(request.presentationDefinition),
    },
    client_metadata: clientMetadata.inlineFor(verification),
  };
}
