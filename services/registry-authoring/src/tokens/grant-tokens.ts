import { unescape } from 'node:querystring';
import { matchesHash, sha256 } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import {
  ApiError,
  authorizationOf,
  FORM_MEDIA_TYPE,
  invalidRequest,
  readOAuthForm,
  route,
} from '@svc-trust/http';
import type { Request } from 'express';
import * as z from 'zod';
import type { Application } from '../applications/store';
import type { Registry } from '../registry';
import { mintTokens } from './store';

// A client whose answer was lost still holds the spent token, and must not be locked out.
const SPENT_TOKEN_GRACE_MS = 60_000;

interface ClientCredentials {
  client_id?: string;
  client_secret?: string;
}

const tokenRequest = z
  .object({
    grant_type: z.enum(['client_credentials', 'refresh_token']),
    client_id: z.string().optional().describe('The customer key.'),
    client_secret: z.string().optional().describe('The customer secret.'),
    refresh_token: z.string().optional(),
  })
  .meta({ id: 'TokenRequest' });

const grantedTokens = z
  .object({
    access_token: z.string(),
    token_type: z.literal('Bearer'),
    expires_in: z.int(),
    refresh_token: z.string(),
    refresh_expires_in: z.int(),
    scope: z.string(),
  })
  .meta({ id: 'Tokens' });

export const grantTokens = route(
  {
    id: 'grantTokens',
    method: 'post',
    path: '/oauth/token',
    summary: 'Get an access token. The customer key and secret may also be sent with HTTP Basic',
    body: { [FORM_MEDIA_TYPE]: tokenRequest },
    answers: { 200: { description: 'The tokens', body: grantedTokens } },
  },
  async (registry: Registry, { req, answer }) => {
    const { settings } = registry;
    const form = await readOAuthForm(req, tokenRequest);
    const application = await authenticateClient(registry, basicCredentials(req) ?? form);
    if (!form.grant_type)
      throw invalidRequest('grant_type: is required; use refresh_token or client_credentials');
    if (form.grant_type === 'refresh_token') {
      await spendRefreshToken(registry, application, form.refresh_token);
    } else if (form.grant_type !== 'client_credentials') {
      const detail = `grant_type: ${quote(form.grant_type)} is not supported; use refresh_token or client_credentials`;
      throw new ApiError(400, 'unsupported_grant_type', detail);
    }
    const { accessToken, refreshToken } = await mintTokens(registry.tokens, application, settings);
    return answer(200, {
      access_token: accessToken,
      token_type: 'Bearer',
      expires_in: settings.ACCESS_TOKEN_TTL_SEC,
      refresh_token: refreshToken,
      refresh_expires_in: settings.REFRESH_TOKEN_TTL_SEC,
      scope: Object.keys(application.subscriptions).join(' '),
    });
  },
);

/** RFC 6749 section 2.3.1: both halves are form-encoded before they are joined. */
function basicCredentials(req: Request): ClientCredentials | undefined {
  const authorization = authorizationOf(req);
  if (authorization?.scheme !== 'basic') return undefined;
  const [id = '', ...secret] = Buffer.from(authorization.value, 'base64').toString().split(':');
  return { client_id: unescape(id), client_secret: unescape(secret.join(':')) };
}

async function authenticateClient(
  { applications }: Registry,
  given: ClientCredentials,
): Promise<Application> {
  const refuse = (detail: string): ApiError =>
    new ApiError(401, 'invalid_client', detail, { 'www-authenticate': 'Basic realm="registry"' });
  if (!given.client_id || !given.client_secret) {
    throw refuse('send the customer key and secret as client_id and client_secret, or with HTTP Basic');
  }
  const application = await applications.findOne({ customerKey: given.client_id.toLowerCase() });
  if (application && matchesHash(given.client_secret, application.customerSecretHash)) return application;
  throw refuse('the customer key or secret is wrong, or the credentials have been replaced');
}

async function spendRefreshToken(
  { tokens }: Registry,
  { customerKey }: Application,
  token: string | undefined,
): Promise<void> {
  if (!token) throw invalidRequest('refresh_token: is required');
  const now = Date.now();
  const { matchedCount } = await tokens.updateOne(
    { _id: sha256(token), kind: 'refresh', customerKey, expiresAt: { $gt: new Date(now) } },
    { $min: { expiresAt: new Date(now + SPENT_TOKEN_GRACE_MS) } },
  );
  if (matchedCount === 0) {
    const detail =
      "refresh_token: it is spent, expired or not this application's; client_credentials gives a new one";
    throw new ApiError(400, 'invalid_grant', detail);
  }
}
