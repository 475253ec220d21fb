import { randomToken, sha256 } from '@svc-trust/crypto';
import { FormatError, quote } from '@svc-trust/encoding';
import { CLIENT_ID } from './attestations';
import type { OAuthClient } from './oauth-client';
import type { Offer } from './read-offer';

/** How the person signs in. */
export interface SignIn {
  redirectUri: string;
  /** Resolves to the address at which the browser came back. */
  open(url: string): Promise<string>;
}

/** The authorization code flow up to its code. Returns the fields of the token request. */
export async function authorize(
  { server, metadata, configurationIds, issuerState }: Offer,
  client: OAuthClient,
  signIn: SignIn,
): Promise<Record<string, string>> {
  const { authorization_endpoint: endpoint, pushed_authorization_request_endpoint: pushUrl } = server;
  if (!endpoint)
    throw new FormatError('the issuer has no sign-in, so it takes only offers with a pre-authorized code');
  const scopes = configurationIds.map((id) => {
    const configuration = metadata.credential_configurations_supported[id];
    if (configuration) return configuration.scope ?? id;
    throw new FormatError(
      `the issuer has no type ${quote(id)}, only ${quote(Object.keys(metadata.credential_configurations_supported))}`,
    );
  });
  const [verifier, state] = [randomToken(), randomToken(16)];
  const shared = { client_id: CLIENT_ID, redirect_uri: signIn.redirectUri };
  const parameters = {
    ...shared,
    response_type: 'code',
    scope: scopes.join(' '),
    state,
    code_challenge: sha256(verifier),
    code_challenge_method: 'S256',
    ...(issuerState && { issuer_state: issuerState }),
  };
  const pushed = pushUrl && (await client.postForm<{ request_uri: string }>(pushUrl, parameters));
  const query = new URLSearchParams(
    pushed ? { client_id: CLIENT_ID, request_uri: pushed.request_uri } : parameters,
  );
  const answer = Object.fromEntries(
    new URL(await signIn.open(`${endpoint}?${query.toString()}`)).searchParams,
  );
  const namesIssuer = server.authorization_response_iss_parameter_supported;
  if (answer.state !== state || (namesIssuer && answer.iss !== server.issuer))
    throw new FormatError('the browser came back with the answer to another request');
  if (!answer.code)
    throw new FormatError(`the sign-in ended with ${quote(answer.error)}: ${answer.error_description ?? ''}`);
  return { ...shared, grant_type: 'authorization_code', code: answer.code, code_verifier: verifier };
}
