import { bodyOf, directAccess, send } from '@svc-trust/client';
import type { DcqlQuery, PresentationDefinition } from '@svc-trust/credentials';
import { type EncryptionJwk, isSignedBy, type JweRecipient, parseJwt } from '@svc-trust/crypto';
import { DidDocument, fetchLogState } from '@svc-trust/did';
import { FormatError, type JsonObject, quote } from '@svc-trust/encoding';

export interface AuthorizationRequest {
  client_id: string;
  response_uri: string;
  response_mode: string;
  nonce: string;
  state?: string;
  dcql_query?: DcqlQuery;
  presentation_definition?: PresentationDefinition;
  client_metadata?: {
    jwks?: { keys: EncryptionJwk[] };
    encrypted_response_enc_values_supported?: JweRecipient['enc'][];
  };
}

/** Fetches the request behind a deeplink. A signed one is verified under the verifier's DID. */
export async function readRequest(
  deeplink: string,
  { allowInsecureLoopback = false } = {},
): Promise<AuthorizationRequest> {
  const query = new URL(deeplink).searchParams;
  const [clientId, uri] = [query.get('client_id'), query.get('request_uri')];
  if (!clientId || !uri) throw new FormatError('the deeplink needs client_id and request_uri');
  const body = await bodyOf<string | JsonObject>(await send(uri));
  const request = typeof body === 'string' ? await verify(body, clientId, allowInsecureLoopback) : body;
  if (request.client_id !== clientId) {
    throw new FormatError(
      `the request is from ${quote(request.client_id)}, but the deeplink says ${quote(clientId)}`,
    );
  }
  return request as unknown as AuthorizationRequest;
}

async function verify(token: string, clientId: string, allowInsecureLoopback: boolean): Promise<JsonObject> {
  const jwt = parseJwt(token, 'the request object');
  const did = clientId.replace(/^decentralized_identifier:/, '');
  const { document, deactivated } = await fetchLogState(did, directAccess(allowInsecureLoopback));
  if (deactivated) throw new FormatError(`the verifier's DID ${did} is deactivated`);
  if (
    !isSignedBy(
      jwt,
      new DidDocument(did, document).key(String(jwt.header.kid), ['assertionMethod', 'authentication']),
    )
  ) {
    throw new FormatError(`the request object is not signed by ${quote(jwt.header.kid)}`);
  }
  return jwt.payload;
}
