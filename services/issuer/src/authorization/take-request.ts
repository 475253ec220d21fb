// An authorization request, whether it is pushed or comes with the browser.
import { randomUUID } from 'node:crypto';
import { randomToken, sha256 } from '@svc-trust/crypto';
import { FormatError, quote } from '@svc-trust/encoding';
import { ApiError, invalidRequest, type Trace } from '@svc-trust/http';
import * as z from 'zod';
import type { Client } from '../attestations/wallet-attestation';
import type { Issuer } from '../issuer';
import { findOffer } from '../offers/phases';
import { checkRedirectUri, isSameRedirectUri } from './redirect-uri';
import { requestedTypes } from './requested-types';
import type { Authorization, AuthorizationRequest } from './store';

export const authorizationParameters = z.object({
  response_type: z.literal('code'),
  client_id: z.string(),
  redirect_uri: z.string(),
  code_challenge: z.string(),
  code_challenge_method: z.literal('S256'),
  scope: z.string().optional(),
  authorization_details: z.string().optional(),
  issuer_state: z.string().optional().describe('From the offer, if there is one.'),
  state: z.string().optional(),
  dpop_jkt: z.string().optional(),
  response_mode: z.literal('query').optional(),
  request_uri: z.string().optional().describe('Only at the authorization endpoint, with client_id alone.'),
  request: z.string().optional().describe('It is refused.'),
});
export type AuthorizationParameters = Partial<Record<keyof typeof authorizationParameters.shape, string>>;

export const SIGN_IN_MS = 15 * 60_000;
const MAX_PARAMETER_LENGTH = 4096;

/** Checks and stores it. The reference leads to it, and is not stored. */
export async function takeRequest(
  issuer: Issuer,
  parameters: AuthorizationParameters,
  client: Client,
  trace: Trace,
): Promise<{ requestUri: string; authorization: Authorization }> {
  const request = {
    ...checkParameters(issuer, parameters, client),
    ...(await findTypes(issuer, parameters, trace)),
  };
  const [requestUri, createdAt] = [`urn:ietf:params:oauth:request_uri:${randomToken()}`, new Date()];
  const expiresAt = new Date(createdAt.getTime() + SIGN_IN_MS);
  const authorization = { _id: sha256(requestUri), formatVersion: 1, request, createdAt, expiresAt } as const;
  await issuer.authorizations.insertOne(authorization);
  return { requestUri, authorization };
}

type Types = Pick<AuthorizationRequest, 'configurationIds' | 'managementId' | 'isWalletInitiated'>;

function checkParameters(
  { settings }: Issuer,
  parameters: AuthorizationParameters,
  { id: clientId, attestedKey }: Client,
): Omit<AuthorizationRequest, keyof Types> {
  const { response_type: type, redirect_uri: redirectUri, code_challenge: codeChallenge, state } = parameters;
  const [long] = Object.entries(parameters).find(([, value]) => value.length > MAX_PARAMETER_LENGTH) ?? [];
  if (parameters.request !== undefined)
    throw new ApiError(
      400,
      'request_not_supported',
      'request: send the parameters themselves, not a request object',
    );
  if (long) throw invalidRequest(`${long}: exceeds the limit of ${MAX_PARAMETER_LENGTH} characters`);
  if (!clientId) throw invalidRequest('client_id: is required');
  if (!redirectUri) throw invalidRequest('redirect_uri: is required');
  try {
    checkRedirectUri(redirectUri);
  } catch (error) {
    throw error instanceof FormatError ? invalidRequest(`redirect_uri: ${error.message}`) : error;
  }
  if (settings.WALLET_REDIRECT_URIS?.some((uri) => isSameRedirectUri(uri, redirectUri)) === false)
    throw invalidRequest(`redirect_uri: ${quote(redirectUri)} is not in WALLET_REDIRECT_URIS`);
  if (!type) throw invalidRequest('response_type: is required; use code');
  if (type !== 'code')
    throw new ApiError(
      400,
      'unsupported_response_type',
      `response_type: ${quote(type)} is not supported; use code`,
    );
  if ((parameters.response_mode ?? 'query') !== 'query')
    throw invalidRequest('response_mode: only query is supported');
  if (!codeChallenge) throw invalidRequest('code_challenge: is required (PKCE)');
  if (parameters.code_challenge_method !== 'S256')
    throw invalidRequest('code_challenge_method: must be S256');
  if (!/^[\w-]{43}$/.test(codeChallenge))
    throw invalidRequest('code_challenge: must be a SHA-256 hash in base64url');
  const hasDetails = parameters.authorization_details !== undefined;
  return {
    clientId,
    attestedKey,
    dpopThumbprint: parameters.dpop_jkt,
    redirectUri,
    state,
    codeChallenge,
    hasDetails,
  };
}

async function findTypes(issuer: Issuer, parameters: AuthorizationParameters, trace: Trace): Promise<Types> {
  const { scope, authorization_details: details, issuer_state: issuerState } = parameters;
  const { metadata, profile } = issuer.identity;
  const asked = await requestedTypes(metadata, scope, details);
  const invalidScope = (ids: string[]): ApiError => {
    const scopes = new Set(ids.flatMap((id) => metadata.listed.get(id)?.scope ?? []));
    const code = details === undefined ? 'invalid_scope' : 'invalid_authorization_details';
    return new ApiError(
      400,
      code,
      `scope: the request names no credential that is to be had here; use ${quote([...scopes])}`,
    );
  };
  const hasCallback = issuer.settings.CLAIMS_CALLBACK_URL !== undefined;
  const offer =
    issuerState === undefined
      ? undefined
      : await findOffer(issuer, 'issuerStateHash', sha256(issuerState), trace);
  if (offer?.phase !== 'OFFERED') {
    // A wallet gains nothing by a spent offer that it could not have without one.
    if (issuerState !== undefined && !(profile.allowsRetries && hasCallback && asked.length > 0))
      throw invalidRequest('issuer_state: its offer is unknown, used, cancelled or expired');
    if (!hasCallback)
      throw invalidRequest('issuer_state: is required; this issuer gives credentials only by an offer');
    const offerable = asked.filter((id) => metadata.types.has(id));
    if (offerable.length === 0) throw invalidScope([...metadata.types.keys()]);
    return { configurationIds: offerable, managementId: randomUUID(), isWalletInitiated: true };
  }
  const { _id: managementId, configurationIds } = offer;
  const isAsked = (id: string): boolean =>
    asked.includes(id) || Boolean(scope?.split(' ').some((word) => word === offer.types?.get(id)?.scope));
  if ((scope ?? details) !== undefined && !configurationIds.some(isAsked))
    throw invalidScope(configurationIds);
  return { configurationIds, managementId };
}
