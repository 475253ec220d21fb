import { clientIdOf, PROFILES, requestObjectUrl, type Verification } from '@svc-trust/verifications';
import type { Config } from '../config';

export function showVerification(
  { id, state, request, walletResponse, evidence }: Verification,
  settings: Config,
): object {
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
