import { type DcqlQuery, withVerifiedAlgorithms } from '@svc-trust/credentials';
import { epochSeconds, signJwt } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import { unavailable } from '@svc-trust/http';
import { overrideIdentity } from '@svc-trust/identities';
import { anyObject, describedAs } from '@svc-trust/validation';
import {
  clientIdOf,
  PROFILES,
  requestObjectUrl,
  RESPONSE_MODES,
  type Verification,
} from '@svc-trust/verifications';
import * as z from 'zod';
import type { Verifier } from '../verifier';

// OpenID4VP section 5.8: the audience for a wallet whose own identifier is not known.
const ANY_WALLET = 'https://self-issued.me/v2';

export const requestObject = z
  .object({
    client_id: z.string(),
    client_id_scheme: z.literal('did').optional(),
    response_type: z.literal('vp_token'),
    response_mode: z.enum(RESPONSE_MODES),
    response_uri: z.string(),
    nonce: z.string(),
    state: z.string(),
    version: z.string(),
    dcql_query: describedAs(z.custom<DcqlQuery>(), anyObject).optional(),
    presentation_definition: anyObject.optional(),
    verification_purpose: anyObject.optional(),
    client_metadata: anyObject,
  })
  .meta({ id: 'RequestObject' });
type RequestObject = z.output<typeof requestObject>;

export function buildRequestObject(
  { clientMetadata }: Verifier,
  { id, request, decryptionKey }: Verification,
): RequestObject {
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

export function signRequestObject(
  { identity, keyRing }: Verifier,
  { request, expiresAt }: Verification,
  plain: RequestObject,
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
  return signJwt({ typ: 'oauth-authz-req+jwt', kid }, { ...plain, ...claims }, signer);
}
