import {
  CONTENT_ENCRYPTIONS,
  epochSeconds,
  KEY_AGREEMENT,
  publishEncryptionKey,
  signJwt,
} from '@svc-trust/crypto';
import { notFound, sendExactly } from '@svc-trust/runtime';
import type { RequestHandler } from 'express';
import type { Issuer } from '../issuer';
import { DPOP_ALGORITHMS } from '../tokens/dpop';
import { PRE_AUTHORIZED_GRANT } from '../tokens/grant-token';
import { endpointUrl } from './metadata';
import type { CredentialConfiguration } from './metadata-file';

const SIGNED_METADATA_TTL_SEC = 86_400;

export function serveIssuerMetadata({ settings, metadata, encryptionKeys, signers }: Issuer): RequestHandler {
  const encryption = {
    enc_values_supported: CONTENT_ENCRYPTIONS,
    zip_values_supported: ['DEF'],
    encryption_required: settings.ENCRYPTION_REQUIRED,
  };
  return async (req, res) => {
    const document = {
      ...metadata.document,
      credential_request_encryption: {
        jwks: { keys: [publishEncryptionKey(await encryptionKeys.current())] },
        ...encryption,
      },
      credential_response_encryption: { alg_values_supported: [KEY_AGREEMENT], ...encryption },
    };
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
      sub: settings.EXTERNAL_URL,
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

export function serveAuthorizationServer({ settings }: Issuer): RequestHandler {
  return (_req, res) => {
    res.json({
      issuer: settings.EXTERNAL_URL,
      token_endpoint: endpointUrl(settings, 'token'),
      token_endpoint_auth_methods_supported: ['none'],
      grant_types_supported: [PRE_AUTHORIZED_GRANT],
      response_types_supported: [],
      'pre-authorized_grant_anonymous_access_supported': true,
      dpop_signing_alg_values_supported: DPOP_ALGORITHMS,
    });
  };
}

/** SD-JWT VC type metadata, found by the type's id, its `vct`, or the end of a `vct` that is this URL. */
export function serveTypeMetadata({ settings, metadata: { configurations } }: Issuer): RequestHandler {
  return (req, res) => {
    const name = String(req.params.name);
    const vcts = [name, `${settings.EXTERNAL_URL}/oid4vci/vct/${encodeURIComponent(name)}`];
    const configuration =
      [...configurations.values()].find(({ vct }) => vcts.includes(vct)) ?? configurations.get(name);
    if (!configuration) throw notFound('credential type', name);
    res.json(typeMetadataOf(configuration));
  };
}

function typeMetadataOf({
  vct,
  credential_metadata: { display, claims } = {},
}: CredentialConfiguration): object {
  return {
    vct,
    name: display?.[0]?.name,
    display: display?.map(({ locale = 'und', name, description }) => ({ locale, name, description })),
    claims: claims?.map(({ path, mandatory, display: labels }) => ({
      path,
      mandatory,
      sd: 'always',
      display: labels?.map(({ locale = 'und', name }) => ({ locale, label: name })),
    })),
  };
}
