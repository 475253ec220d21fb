import { bodyOf, send } from '@svc-trust/client';
import type { EncryptionJwk } from '@svc-trust/crypto';
import { FormatError, parseJson } from '@svc-trust/encoding';
import * as z from 'zod';

export const PRE_AUTHORIZED_GRANT = 'urn:ietf:params:oauth:grant-type:pre-authorized_code';

const credentialOffer = z.object({
  credential_issuer: z.url(),
  credential_configuration_ids: z.tuple([z.string()], z.string()),
  grants: z.object({ [PRE_AUTHORIZED_GRANT]: z.object({ 'pre-authorized_code': z.string() }) }),
});

export interface EncryptionRules {
  encryption_required: boolean;
  enc_values_supported: string[];
}

export interface IssuerMetadata {
  credential_endpoint: string;
  nonce_endpoint: string;
  deferred_credential_endpoint: string;
  notification_endpoint: string;
  credential_request_encryption?: EncryptionRules & { jwks: { keys: [EncryptionJwk] } };
  credential_response_encryption?: EncryptionRules;
}

export interface Offer {
  issuer: string;
  configurationIds: [string, ...string[]];
  code: string;
  metadata: IssuerMetadata;
  tokenEndpoint: string;
  supportsDpop: boolean;
}

async function readWellKnown<Document>(issuer: string, name: string): Promise<Document> {
  const { origin, pathname } = new URL(issuer);
  return bodyOf(await send(`${origin}/.well-known/${name}${pathname.replace(/\/$/, '')}`));
}

/** Reads an offer's deeplink and its issuer's metadata. */
export async function readOffer(deeplink: string): Promise<Offer> {
  const query = new URL(deeplink).searchParams;
  const [inline, uri] = [query.get('credential_offer'), query.get('credential_offer_uri')];
  if (!inline && !uri) throw new FormatError('the deeplink has no credential_offer or credential_offer_uri');
  const offer = credentialOffer.parse(
    uri ? await bodyOf(await send(uri)) : parseJson(inline ?? '', 'the offer'),
  );
  const issuer = offer.credential_issuer;
  const [metadata, server] = await Promise.all([
    readWellKnown<IssuerMetadata>(issuer, 'openid-credential-issuer'),
    readWellKnown<{ token_endpoint: string; dpop_signing_alg_values_supported?: string[] }>(
      issuer,
      'oauth-authorization-server',
    ),
  ]);
  return {
    issuer,
    configurationIds: offer.credential_configuration_ids,
    code: offer.grants[PRE_AUTHORIZED_GRANT]['pre-authorized_code'],
    metadata,
    tokenEndpoint: server.token_endpoint,
    supportsDpop: server.dpop_signing_alg_values_supported?.includes('ES256') ?? false,
  };
}
