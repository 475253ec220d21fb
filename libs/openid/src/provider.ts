import { type JsonObject, messageOf, quote } from '@svc-trust/encoding';
import { asWebFetch, unavailable } from '@svc-trust/http';
import type { Fetch } from '@svc-trust/did';
import { defaulted, parse, required, secret, type ValuesOf } from '@svc-trust/settings';
import * as oidc from 'openid-client';

const TIMEOUT_MS = 4000;

/** The settings of a service whose users sign in at the operator's OpenID provider. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- the settings' types are inferred
export const providerSettings = (callbackPath: string) => ({
  OIDC_ISSUER_URL: required(
    parse.url('https', 'http'),
    "The OpenID provider's issuer, exactly as it spells it.",
  ),
  OIDC_CLIENT_ID: required(
    parse.text,
    `This service's client id there. Its redirect URI is <EXTERNAL_URL>${callbackPath}.`,
  ),
  OIDC_CLIENT_SECRET: secret(required(parse.text, "That client's secret.")),
  OIDC_SCOPE: defaulted(
    parse.matching(/\bopenid\b/, 'a scope with openid'),
    'openid profile email',
    'The scope to ask for.',
  ),
});

export type ProviderValues = ValuesOf<ReturnType<typeof providerSettings>>;

/** What ties the provider's answer to one sign-in. */
export interface SignInSecrets {
  state: string;
  nonce: string;
  codeVerifier: string;
}

export type PersonClaims = JsonObject & { iss: string; sub: string };

/** The authorization code flow, with PKCE, state and nonce. The provider is first asked at a sign-in, so a service starts without it. */
export class OpenIdProvider {
  private discovered: Promise<oidc.Configuration> | undefined;

  constructor(
    private readonly settings: ProviderValues,
    private readonly redirectUri: string,
    private readonly fetch: Fetch,
  ) {}

  /** Throws a 503 while the provider cannot be read. */
  discover(): Promise<oidc.Configuration> {
    const { OIDC_ISSUER_URL, OIDC_CLIENT_ID, OIDC_CLIENT_SECRET } = this.settings;
    const url = new URL(OIDC_ISSUER_URL);
    return (this.discovered ??= oidc
      .discovery(url, OIDC_CLIENT_ID, undefined, oidc.ClientSecretBasic(OIDC_CLIENT_SECRET), {
        [oidc.customFetch]: asWebFetch(this.fetch, TIMEOUT_MS),
        // eslint-disable-next-line @typescript-eslint/no-deprecated -- the settings admit http on loopback alone
        execute: url.protocol === 'http:' ? [oidc.allowInsecureRequests] : [],
      })
      .catch((error: unknown) => {
        this.discovered = undefined;
        throw unavailable('the sign-in service is not available', error);
      }));
  }

  async signInUrl(
    { state, nonce, codeVerifier }: SignInSecrets,
    more: Record<string, string> = {},
  ): Promise<string> {
    return oidc.buildAuthorizationUrl(await this.discover(), {
      redirect_uri: this.redirectUri,
      scope: this.settings.OIDC_SCOPE,
      state,
      nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(codeVerifier),
      code_challenge_method: 'S256',
      ...more,
    }).href;
  }

  /** `requestUrl` is the path and query at which the browser came back. */
  async claimsFrom(requestUrl: string, { state, nonce, codeVerifier }: SignInSecrets): Promise<PersonClaims> {
    const config = await this.discover();
    const url = new URL(this.redirectUri + requestUrl.replace(/^[^?]*/, ''));
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: codeVerifier };
    const tokens = await oidc.authorizationCodeGrant(config, url, checks);
    const idToken = tokens.claims();
    if (!idToken) throw new Error('there is no ID token');
    // Many providers give the name and the roles at their userinfo endpoint alone.
    const more = config.serverMetadata().userinfo_endpoint
      ? await oidc.fetchUserInfo(config, tokens.access_token, idToken.sub)
      : {};
    return { ...more, ...idToken };
  }
}

/** The library's own message does not say what the provider answered. */
export function describeSignInFailure(error: unknown): string {
  if (error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError)
    return `the provider answered ${quote(error.error)}: ${quote(error.error_description ?? '')}`;
  const cause = error instanceof Error && error.cause instanceof Error ? `: ${error.cause.message}` : '';
  return messageOf(error) + cause;
}
