import { bodyOf, directAccess, send } from '@svc-trust/client';
import type { DcqlQuery, PresentationDefinition } from '@svc-trust/credentials';
import {
  type Certificate,
  certificateName,
  type EncryptionJwk,
  findPath,
  isSignedBy,
  type JweRecipient,
  type Jwt,
  parseJwt,
  randomToken,
  readX5c,
  validatePath,
} from '@svc-trust/crypto';
import { fetchDidDocument } from '@svc-trust/did';
import { FormatError, type JsonObject, parseJson, quote } from '@svc-trust/encoding';
import type { TrustOptions } from '../trust';
import { checkVerifier } from './check-verifier';

export interface AuthorizationRequest {
  client_id: string;
  response_uri: string;
  response_mode: string;
  nonce: string;
  state?: string;
  dcql_query?: DcqlQuery;
  presentation_definition?: PresentationDefinition;
  transaction_data?: string[];
  scope?: string;
  profile_version?: string;
  verifier_info?: { format: string; data: unknown }[];
  /** The wallet's own finding: the protected claims that this verifier must not get. */
  withheld?: readonly string[];
  /** Where the request came through the browser: the page that asks, and the protocol of the answer. */
  browser?: { origin: string; protocol: string };
  client_metadata?: {
    jwks?: { keys: EncryptionJwk[] };
    encrypted_response_enc_values_supported?: JweRecipient['enc'][];
  };
}

export interface RequestOptions extends TrustOptions {
  /** With them, a verifier that has a certificate must be under one of these. */
  trustedCertificates?: readonly Certificate[];
}

const JSON_PARAMETERS = [
  'dcql_query',
  'client_metadata',
  'transaction_data',
  'verifier_info',
  'verification_purpose',
];

/** A request that is in the deeplink itself. */
export function requestByValue(query: URLSearchParams): JsonObject {
  return Object.fromEntries(
    [...query].map(([name, value]) => [
      name,
      JSON_PARAMETERS.includes(name) ? parseJson(value, name) : value,
    ]),
  );
}

// A request must not be able to say that it came through a browser: the proof would then be for any origin that it names.
const fromLink = (request: JsonObject): AuthorizationRequest => ({
  ...(request as unknown as AuthorizationRequest),
  browser: undefined,
});

/** Reads the request in or behind a deeplink. A signed one is verified under the verifier's DID or certificate. */
export async function readRequest(
  deeplink: string,
  options: RequestOptions = {},
): Promise<AuthorizationRequest> {
  const query = new URL(deeplink).searchParams;
  const [clientId, uri] = [query.get('client_id'), query.get('request_uri')];
  if (clientId && clientId === `redirect_uri:${String(query.get('response_uri'))}`)
    return checkVerifier(fromLink(requestByValue(query)), undefined, options);
  if (!clientId || !uri) throw new FormatError('the deeplink needs client_id and request_uri');
  const nonce = query.get('request_uri_method') === 'post' ? randomToken() : undefined;
  const post =
    nonce === undefined ? {} : { method: 'POST', body: new URLSearchParams({ wallet_nonce: nonce }) };
  const body = await bodyOf<string | JsonObject>(await send(uri, post));
  if (typeof body !== 'string' && clientId.startsWith('x509_'))
    throw new FormatError('the request is not signed');
  const request =
    typeof body === 'string' ? await verify(parseJwt(body, 'the request object'), clientId, options) : body;
  if (request.client_id !== clientId) {
    throw new FormatError(
      `the request is from ${quote(request.client_id)}, but the deeplink says ${quote(clientId)}`,
    );
  }
  if (nonce && request.wallet_nonce !== nonce)
    throw new FormatError('the request does not repeat the wallet_nonce');
  const signer = typeof body === 'string' && !clientId.startsWith('x509_') ? didIn(clientId) : undefined;
  return checkVerifier(fromLink(request), signer, options);
}

/** Stands in for a browser and its wallet: reads the OpenID4VP request that the page at `origin` would pass on. */
export async function readBrowserRequest(
  digitalCredentialsUrl: string,
  origin: string,
  options: RequestOptions = {},
): Promise<AuthorizationRequest> {
  const { requests } = await bodyOf<{ requests: { protocol: string; data: JsonObject }[] }>(
    await send(digitalCredentialsUrl),
  );
  const { protocol, data } = requests.find((one) => one.protocol.startsWith('openid4vp-')) ?? {};
  if (!protocol || !data) throw new FormatError('the page has no OpenID4VP request');
  const jwt = typeof data.request === 'string' ? parseJwt(data.request, 'the request object') : undefined;
  const request = jwt ? await verify(jwt, String(jwt.payload.client_id), options) : data;
  if (jwt && ![request.expected_origins].flat().includes(origin))
    throw new FormatError(`the request is not meant for the page at ${quote(origin)}`);
  return {
    ...(request as unknown as AuthorizationRequest),
    response_uri: digitalCredentialsUrl,
    browser: { origin, protocol },
  };
}

/** Whether the answer must be a JWE. */
export const wantsEncryption = ({ response_mode: mode }: AuthorizationRequest): boolean =>
  mode.endsWith('.jwt');

const didIn = (clientId: string): string => clientId.replace(/^decentralized_identifier:/, '');

async function verify(jwt: Jwt, clientId: string, options: RequestOptions): Promise<JsonObject> {
  if (clientId.startsWith('x509_')) {
    await checkCertifiedRequest(jwt, options.trustedCertificates, new Date());
    return jwt.payload;
  }
  const document = await fetchDidDocument(
    didIn(clientId),
    directAccess(options.allowInsecureLoopback ?? false),
  );
  if (isSignedBy(jwt, document.key(String(jwt.header.kid), ['assertionMethod', 'authentication'])))
    return jwt.payload;
  throw new FormatError(`the request object is not signed by ${quote(jwt.header.kid)}`);
}

/** OpenID4VP 1.0, section 5.9.3. Throws a FormatError. */
export async function checkCertifiedRequest(
  jwt: Jwt,
  trusted: readonly Certificate[] | undefined,
  at: Date,
): Promise<void> {
  const chain = readX5c(jwt.header.x5c);
  const [leaf] = chain;
  if (!leaf || !isSignedBy(jwt, leaf.publicKey))
    throw new FormatError('the request object is not signed by a certificate in its x5c');
  const { client_id: clientId } = jwt.payload;
  if (
    ![`x509_hash:${leaf.hash}`, ...leaf.dnsNames.map((name) => `x509_san_dns:${name}`)].includes(
      String(clientId),
    )
  )
    throw new FormatError(`the client_id ${quote(clientId)} does not name ${certificateName(leaf)}`);
  const path = (trusted ?? [leaf]).map((anchor) => findPath(chain, anchor)).find(Boolean);
  if (!path)
    throw new FormatError(`the verifier has ${certificateName(leaf)}, which leads to no trusted certificate`);
  await validatePath(path, at);
}
