import { withVerifiedAlgorithms } from '@svc-trust/credentials';
import { epochSeconds, signJwt } from '@svc-trust/crypto';
import { type JsonObject, quote } from '@svc-trust/encoding';
import { ApiError, pathId, sendExactly, unavailable } from '@svc-trust/http';
import { overrideIdentity } from '@svc-trust/identities';
import { clientIdOf, PROFILES, requestObjectUrl, type Verification } from '@svc-trust/verifications';
import type { RequestHandler } from 'express';
import type { Verifier } from '../verifier';

// OpenID4VP section 5.8: the audience for a wallet whose own identifier is not known.
const ANY_WALLET = 'https://self-issued.me/v2';

export function serveRequestObject(verifier: Verifier): RequestHandler {
  return async (req, res) => {
    const verification = await verifier.store.find(pathId(req));
    if (verification?.state !== 'PENDING') {
      const detail = `the request object ${quote(pathId(req))} was not found; it may have expired or been answered`;
      throw new ApiError(404, 'authorization_request_object_not_found', detail);
    }
    const requestObject = buildRequestObject(verifier, verification);
    if (!verification.request.signing) res.json(requestObject);
    else
      sendExactly(res, 'application/oauth-authz-req+jwt', await sign(verifier, verification, requestObject));
  };
}

function buildRequestObject(
  { clientMetadata }: Verifier,
  { id, request, decryptionKey }: Verification,
): JsonObject {
  return {
    client_id: clientIdOf(request),
    client_id_scheme: PROFILES[request.profile].clientIdScheme,
    response_type: 'vp_token',
    response_mode: request.responseMode,
    response_uri: `${requestObjectUrl(id, request)}/response-data`,
    nonce: request.nonce,
    state: request.state,
    version: '1.0',
    presentation_definition: request.presentationDefinition && {
      id,
      ...withVerifiedAlgorithms(request.presentationDefinition),
    },
    dcql_query: request.dcqlQuery,
    verification_purpose: request.purpose,
    client_metadata: clientMetadata.inlineFor(request, decryptionKey),
  };
}

function sign(
  { identity, keyRing }: Verifier,
  { request, expiresAt }: Verification,
  requestObject: JsonObject,
): Promise<string> {
  const { keyId, kid: chosenKid } = request.signing ?? {};
  const signer = keyId === undefined ? identity.signer : keyRing.signers.get(keyId);
  if (!signer) throw unavailable(`the key ${quote(keyId)} is not in this replica's key ring`);
  const { kid } = overrideIdentity(identity, { did: request.verifierDid, kid: chosenKid });
  const claims = {
    // The bare DID in every profile: wallet libraries compare it with the DID in the kid.
    iss: request.verifierDid,
    aud: ANY_WALLET,
    iat: epochSeconds(new Date()),
    exp: epochSeconds(expiresAt),
  };
  return signJwt({ typ: 'oauth-authz-req+jwt', kid }, { ...requestObject, ...claims }, signer);
}
