import type { JsonObject } from '@svc-trust/encoding';
import { DETAILS_TYPE } from '../authorization/requested-types';
import { grantTypesOf } from '../grants/grant-token';
import type { Issuer } from '../issuer';
import { endpointUrl } from './metadata';

/** The metadata of RFC 8414. It names only what the settings have turned on. */
export function authorizationServer(issuer: Issuer): JsonObject {
  const { signIn, attesters, identity } = issuer;
  const { url, profile, metadata } = identity;
  return {
    issuer: url,
    profile_version: profile.versions?.metadata,
    token_endpoint: endpointUrl(url, 'token'),
    token_endpoint_auth_methods_supported: [
      ...(attesters.wallets ? ['attest_jwt_client_auth'] : []),
      ...(profile.needsWalletAttestation ? [] : ['none']),
    ],
    grant_types_supported: grantTypesOf(issuer),
    response_types_supported: signIn ? ['code'] : [],
    'pre-authorized_grant_anonymous_access_supported': !profile.needsWalletAttestation,
    dpop_signing_alg_values_supported: profile.clientAlgorithms,
    ...(attesters.wallets && {
      client_attestation_signing_alg_values_supported: profile.clientAlgorithms,
      client_attestation_pop_signing_alg_values_supported: profile.clientAlgorithms,
    }),
    ...(signIn && {
      authorization_endpoint: endpointUrl(url, 'authorize'),
      pushed_authorization_request_endpoint: endpointUrl(url, 'par'),
      require_pushed_authorization_requests: profile.needsPushedRequests,
      response_modes_supported: ['query'],
      code_challenge_methods_supported: ['S256'],
      authorization_response_iss_parameter_supported: true,
      scopes_supported: [...new Set([...metadata.listed.values()].map(({ scope }) => scope))],
      authorization_details_types_supported: [DETAILS_TYPE],
    }),
  };
}
