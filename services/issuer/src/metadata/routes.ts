import { epochSeconds, publishEncryptionKey, signJwt } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import { notFound, sendExactly } from '@svc-trust/http';
import type { RequestHandler } from 'express';
import { DPOP_ALGORITHMS } from '../grants/dpop';
import { PRE_AUTHORIZED_GRANT } from '../grants/pre-authorized-code';
import type { Issuer } from '../issuer';
import { endpointUrl } from './metadata';
import { findTypeMetadata } from './type-metadata';

const SIGNED_METADATA_TTL_SEC = 86_400;

/** Serves a document as JSON, or as a signed JWT to a wallet that prefers that. */
function serveMetadata(
  { identity: { url, signers } }: Issuer,
  read: () => JsonObject | Promise<JsonObject>,
): RequestHandler {
  return async (req, res) => {
    const document = await read();
    res.vary('Accept');
    if (req.accepts(['application/json', 'application/jwt']) !== 'application/jwt') {
      res.json(document);
      return;
    }
    const { did, kid, signer } = signers.credential.configured;
    const iat = epochSeconds(new Date());
    const claims = {
      ...document,
      iss: did,
      sub: url,
      iat,
      exp: iat + SIGNED_METADATA_TTL_SEC,
    };
    sendExactly(
      res,
      'application/jwt',
      await signJwt({ typ: 'openidvci-issuer-metadata+jwt', kid }, claims, signer),
    );
  };
}

export function serveIssuerMetadata(issuer: Issuer): RequestHandler {
  const {
    identity: { metadata },
    encryptionKeys,
  } = issuer;
  return serveMetadata(issuer, async () => ({
    ...metadata.document,
    credential_request_encryption: {
      jwks: { keys: [publishEncryptionKey(await encryptionKeys.current())] },
      ...metadata.requestEncryption,
    },
  }));
}

export function serveAuthorizationServer(issuer: Issuer): RequestHandler {
  const { url } = issuer.identity;
  return serveMetadata(issuer, () => ({
    issuer: url,
    token_endpoint: endpointUrl(url, 'token'),
    token_endpoint_auth_methods_supported: ['none'],
    grant_types_supported: [PRE_AUTHORIZED_GRANT],
    response_types_supported: [],
    'pre-authorized_grant_anonymous_access_supported': true,
    dpop_signing_alg_values_supported: DPOP_ALGORITHMS,
  }));
}

export function serveTypeMetadata({ identity: { metadata } }: Issuer): RequestHandler {
  return (req, res) => {
    const name = String(req.params.name);
    const document = findTypeMetadata(metadata, name);
    if (!document) throw notFound('credential type', name);
    res.json(document);
  };
}
