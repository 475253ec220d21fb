import type { DcqlQuery } from '@svc-trust/credentials';
import type { JsonObject } from '@svc-trust/encoding';
import { PROFILES, type ResponseMode } from './profiles';
import { clientIdOf, responseUriOf, type VerificationRequest } from './verification';

export interface CommonParameters {
  response_type: 'vp_token';
  nonce: string;
  dcql_query?: DcqlQuery;
  scope?: string;
  profile_version?: string;
  transaction_data?: string[];
  verifier_info?: JsonObject[];
  verification_purpose?: JsonObject;
}

/** What a request says on every channel. */
export function commonParameters(request: VerificationRequest): CommonParameters {
  return {
    response_type: 'vp_token',
    nonce: request.nonce,
    dcql_query: request.scope === undefined ? request.dcqlQuery : undefined,
    scope: request.scope,
    profile_version: PROFILES[request.profile].profileVersion,
    transaction_data: request.transactionData,
    verifier_info: request.verifierInfo,
    verification_purpose: request.purpose,
  };
}

export interface RedirectParameters extends CommonParameters {
  client_id: string;
  response_mode: ResponseMode;
  response_uri: string;
  state: string;
}

/** What it says to a wallet that posts its answer to us. */
export function redirectParameters(id: string, request: VerificationRequest): RedirectParameters {
  return {
    client_id: clientIdOf(request),
    response_mode: request.responseMode,
    response_uri: responseUriOf(id, request),
    state: request.state,
    ...commonParameters(request),
  };
}
