import { bodyOf, send } from '@svc-trust/client';
import type { EncryptionJwk } from '@svc-trust/crypto';
import { FormatError, parseJson } from '@svc-trust/encoding';
import type { StatementSources } from '@svc-trust/trust';
import * as z from 'zod';
import { sourcesFor, type TrustOptions } from '../trust';
import { checkIssuer, readSignedMetadata } from './check-issuer';

export const PRE_AUTHORIZED_GRANT = 'urn:ietf:params:oauth:grant-type:pre-authorized_code';

const credentialOffer = z.object({
  credential_issuer: z.url(),
  credential_configuration_ids: z.tuple([z.string()], z.string()),
  grants: z
    .object({
      [PRE_AUTHORIZED_GRANT]: z.object({ 'pre-authorized_code': z.string() }).optional(),
      authorization_code: z.object({ issuer_state: z.string().optional() }).optional(),
    })
    .optional(),
});

export interface EncryptionRules {
  encryption_required: boolean;
  enc_values_supported: string[];
  zip_values_supported?: string[];
}

export interface IssuerMetadata {
  credential_endpoint: string;
  nonce_endpoint: string;
  deferred_credential_endpoint: string;
  notification_endpoint?: string;
  credential_issuer_identity_trust_statement?: string;
  credential_request_encryption?: EncryptionRules & { jwks: { keys: [EncryptionJwk] } };
  credential_response_encryption?: EncryptionRules;
  credential_configurations_supported: Record<string, Configuration | undefined>;
}

export interface Configuration {
  scope?: string;
  vct?: string;
  protected_issuance_authorization_trust_statement?: string;
  proof_types_supported?: Partial<
    Record<'jwt' | 'attestation', { key_attestations_required?: Record<string, string[]> }>
  >;
}

interface ServerMetadata {
  issuer: string;
  token_endpoint: string;
  authorization_endpoint?: string;
  pushed_authorization_request_endpoint?: string;
  authorization_response_iss_parameter_supported?: boolean;
  dpop_signing_alg_values_supported?: string[];
}

export interface Offer {
  issuer: string;
  configurationIds: [string, ...string[]];
  /** The pre-authorized code. Without one, the person signs in. */
  code?: string;
  issuerState?: string;
  metadata: IssuerMetadata;
  server: ServerMetadata;
  /** The DID that has passed the checks of Trust Protocol 2.0, if they were made. */
  checked?: { did: string; sources: StatementSources };
}

async function readWellKnown(issuer: string, name: string, accept: string): Promise<unknown> {
  const { origin, pathname } = new URL(issuer);
  return bodyOf(
    await send(`${origin}/.well-known/${name}${pathname.replace(/\/$/, '')}`, { headers: { accept } }),
  );
}

/** Reads an offer's deeplink and its issuer's metadata. */
export async function readOffer(deeplink: string, options?: TrustOptions): Promise<Offer> {
  const query = new URL(deeplink).searchParams;
  const [inline, uri] = [query.get('credential_offer'), query.get('credential_offer_uri')];
  if (!inline && !uri) throw new FormatError('the deeplink has no credential_offer or credential_offer_uri');
  const offer = credentialOffer.parse(
    uri ? await bodyOf(await send(uri)) : parseJson(inline ?? '', 'the offer'),
  );
  return {
    ...(await readIssuer(offer.credential_issuer, offer.credential_configuration_ids, options)),
    code: offer.grants?.[PRE_AUTHORIZED_GRANT]?.['pre-authorized_code'],
    issuerState: offer.grants?.authorization_code?.issuer_state,
  };
}

/** What stands in for an offer when the wallet starts by itself, or renews. */
export async function readIssuer(
  issuer: string,
  configurationIds: Offer['configurationIds'],
  options: TrustOptions = {},
): Promise<Offer> {
  const { trust } = options;
  const read = (name: string): Promise<unknown> =>
    readWellKnown(issuer, name, trust ? 'application/jwt' : 'application/json');
  const [metadata, server] = await Promise.all([
    read('openid-credential-issuer'),
    read('oauth-authorization-server'),
  ]);
  if (!trust)
    return {
      issuer,
      configurationIds,
      metadata: metadata as IssuerMetadata,
      server: server as ServerMetadata,
    };

  const sources = sourcesFor(options);
  const { did, document } = await readSignedMetadata(metadata, issuer, sources);
  const signedServer = await readSignedMetadata(server, issuer, sources);
  if (signedServer.did !== did)
    throw new FormatError("the issuer's two metadata documents have different signers");
  const offer = {
    issuer,
    configurationIds,
    metadata: document as unknown as IssuerMetadata,
    server: signedServer.document as unknown as ServerMetadata,
    checked: { did, sources },
  };
  await checkIssuer({ did, metadata: offer.metadata, ids: configurationIds }, trust, sources);
  return offer;
}
