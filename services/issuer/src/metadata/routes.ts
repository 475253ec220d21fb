import { epochSeconds, keyHeader, publishEncryptionKey, signJwt } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import { route, type Route } from '@svc-trust/http';
import { anyObject } from '@svc-trust/validation';
import type { Request } from 'express';
import * as z from 'zod';
import type { Issuer } from '../issuer';
import { present } from '../signers';
import { authorizationServer } from './authorization-server';
import { withTrustStatements } from './trust-statements';

const SIGNED_METADATA_TTL_SEC = 86_400;

/** Serves a document as JSON, or as a signed JWT to a wallet that prefers that. */
function metadataRoute(
  { id, name, summary }: { id: string; name: string; summary: string },
  read: (issuer: Issuer, req: Request) => JsonObject | Promise<JsonObject>,
): Route<Issuer> {
  return route(
    {
      id,
      method: 'get',
      path: `/.well-known/${name}`,
      summary,
      answers: {
        200: {
          description: 'The metadata, signed if Accept asks for a JWT',
          body: { 'application/json': anyObject, 'application/jwt': z.string() },
        },
      },
    },
    async (issuer: Issuer, { req, res, answer, answerText }) => {
      const document = await read(issuer, req);
      res.vary('Accept');
      if (req.accepts(['application/json', 'application/jwt']) !== 'application/jwt')
        return answer(200, document);
      const { url, signers, profile } = issuer.identity;
      const did = profile.signsWithCertificate ? undefined : signers.did?.credential.configured;
      const by = did ?? present(signers.certificate, 'X509_CERTIFICATE_CHAIN');
      const iat = epochSeconds(new Date());
      const claims = { ...document, iss: did?.did ?? url, sub: url, iat, exp: iat + SIGNED_METADATA_TTL_SEC };
      const jwt = await signJwt(
        {
          typ: 'openidvci-issuer-metadata+jwt',
          ...keyHeader(by),
          profile_version: profile.versions?.metadata,
        },
        claims,
        by.signer,
      );
      return answerText(200, 'application/jwt', jwt);
    },
  );
}

export const getIssuerMetadata = metadataRoute(
  { id: 'getIssuerMetadata', name: 'openid-credential-issuer', summary: "Read the issuer's metadata" },
  async (issuer, req) => ({
    ...(await withTrustStatements(issuer, req)),
    credential_request_encryption: {
      jwks: { keys: [publishEncryptionKey(await issuer.encryptionKeys.current())] },
      ...issuer.identity.metadata.requestEncryption,
    },
  }),
);

export const getAuthorizationServer = metadataRoute(
  {
    id: 'getAuthorizationServer',
    name: 'oauth-authorization-server',
    summary: "Read the authorization server's metadata",
  },
  authorizationServer,
);

export const getOpenidConfiguration = metadataRoute(
  {
    id: 'getOpenidConfiguration',
    name: 'openid-configuration',
    summary: 'Read the same under the name that older wallets use',
  },
  authorizationServer,
);
