import { LANGUAGES } from '@svc-trust/web';
import Provider, { type ClientMetadata, type Configuration, errors } from 'oidc-provider';
import type { Config } from '../config';
import type { Client, ConfigFile } from '../config-file/clients';
import type { Scope } from '../config-file/scopes';
import { answerInExpress, keepRefusal } from './hand-over';
import type { Keys } from './keys';
import type { Records } from './records';

export const PATHS = {
  authorization: '/authorize',
  token: '/token',
  userinfo: '/userinfo',
  jwks: '/jwks',
  end_session: '/logout',
};

const CODE_TTL_SEC = 60;
/** For the browser to fetch the code, and the site to trade it. */
export const UNCLAIMED_TTL_SEC = 2 * CODE_TTL_SEC;
// Longer than the page waits, so that someone who ran out of time can still try again or go back.
const INTERACTION_TTL_SEC = 1800;

/** The client is in the path, so that a page can lead back to it even when all else has expired. */
export const pagePath = (clientId: string, uid: string): string => `/sign-in/${clientId}/${uid}`;

/** In the order of the file. As OpenID Connect says, a scope that we do not know is left out. */
export function scopesIn(parameter: unknown, { scopes }: ConfigFile): Scope[] {
  const asked = typeof parameter === 'string' ? parameter.split(' ') : [];
  return scopes.filter(({ name }) => asked.includes(name));
}

const allowedScopes = ({ scopes }: Client): string[] => [...new Set(['openid', ...scopes])];

const metadataOf = (client: Client): ClientMetadata => ({
  client_id: client.id,
  client_secret: client.secret,
  redirect_uris: client.redirect_uris,
  post_logout_redirect_uris: client.post_logout_redirect_uris,
  scope: allowedScopes(client).join(' '),
  require_auth_time: true,
});

function claimsByScope({ scopes }: ConfigFile): Configuration['claims'] {
  const names = Object.fromEntries(scopes.map(({ name, claims }) => [name, claims.map((rule) => rule.name)]));
  return { ...names, openid: ['sub', 'jti', ...(names.openid ?? [])] };
}

export function createProvider(settings: Config, records: Records, keys: Keys): Provider {
  const { SIGN_IN_CONFIG_FILE: config, SIGN_IN_TOKEN_TTL_SEC: tokenTtl } = settings;
  const provider = new Provider(settings.EXTERNAL_URL, {
    adapter: (kind) => records.adapterFor(kind),
    clients: config.clients.map(metadataOf),
    jwks: { keys: keys.jwks },
    // The library takes a POST at its pages only under SameSite=None, for a session cookie that names nothing here.
    cookies: { keys: [keys.cookieKey], long: { sameSite: 'none' } },
    enableHttpPostMethods: true,
    routes: PATHS,
    responseTypes: ['code'],
    scopes: ['openid'],
    claims: claimsByScope(config),
    clientAuthMethods: ['client_secret_basic', 'client_secret_post'],
    clientBasedCORS: () => false,
    enabledJWA: { idTokenSigningAlgValues: ['RS256'] },
    discovery: { ui_locales_supported: LANGUAGES },
    pkce: { required: () => true },
    conformIdTokenClaims: false,
    expiresWithSession: () => false,
    features: {
      devInteractions: { enabled: false },
      dPoP: { enabled: false },
      pushedAuthorizationRequests: { enabled: false },
      resourceIndicators: { enabled: false },
    },
    ttl: {
      AuthorizationCode: CODE_TTL_SEC,
      AccessToken: tokenTtl,
      IdToken: tokenTtl,
      Grant: UNCLAIMED_TTL_SEC + tokenTtl,
      Interaction: INTERACTION_TTL_SEC,
      Session: 1,
    },
    interactions: {
      url: (_context, { params, uid }) => {
        const isComplete =
          String(params.scope).split(' ').includes('openid') && scopesIn(params.scope, config).length > 0;
        if (isComplete) return pagePath(String(params.client_id), uid);
        const allowed = config.clients
          .find(({ id }) => id === params.client_id)
          ?.scopes.filter((name) => name !== 'openid');
        throw new errors.InvalidScope(
          `the scope must have openid, and one of: ${String(allowed?.join(' '))}`,
          String(params.scope),
        );
      },
    },
    findAccount: async (_context, sub, token) => {
      const claims = token?.grantId ? await records.claimsOf(token.grantId) : {};
      // An ID token's id is its grant's, by which a logout finds what to erase.
      return (
        claims && {
          accountId: sub,
          claims: (use) => ({ ...claims, sub, ...(use === 'id_token' && { jti: token?.grantId }) }),
        }
      );
    },
    renderError: keepRefusal,
  });
  provider.proxy = true;
  answerInExpress(provider);
  return provider;
}
