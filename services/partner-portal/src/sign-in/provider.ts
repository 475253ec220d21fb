import { selectClaims } from '@svc-trust/credentials';
import { sha256 } from '@svc-trust/crypto';
import type { JsonObject } from '@svc-trust/encoding';
import { asWebFetch, type Outbound, trustedPolicy, unavailable } from '@svc-trust/http';
import * as oidc from 'openid-client';
import type { Config } from '../config';
import type { Person } from './sessions';

/** The provider is asked at the first sign-in, so the portal starts, and serves its directory, without it. */
export function providerOf(settings: Config, outbound: Outbound): () => Promise<oidc.Configuration> {
  const url = new URL(settings.OIDC_ISSUER_URL);
  const options = {
    [oidc.customFetch]: asWebFetch(outbound.fetchUnder(trustedPolicy), 4000),
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- the settings admit http on loopback alone
    execute: url.protocol === 'http:' ? [oidc.allowInsecureRequests] : [],
  };
  const authentication = oidc.ClientSecretBasic(settings.OIDC_CLIENT_SECRET);
  let discovered: Promise<oidc.Configuration> | undefined;
  return () =>
    (discovered ??= oidc
      .discovery(url, settings.OIDC_CLIENT_ID, undefined, authentication, options)
      .catch((error: unknown) => {
        discovered = undefined;
        throw unavailable('the sign-in service is not available', error);
      }));
}

export function personOf(
  claims: JsonObject & { iss: string; sub: string },
  settings: Pick<Config, 'OPERATOR_CLAIM' | 'OPERATOR_CLAIM_VALUE'>,
): Person {
  const textOf = (name: string): string | undefined =>
    typeof claims[name] === 'string' ? claims[name] : undefined;
  // A claim's name may itself have dots, as namespaced ones do.
  const name = settings.OPERATOR_CLAIM;
  const values = selectClaims(claims, Object.hasOwn(claims, name) ? [name] : name.split('.')).flat();
  return {
    id: sha256(JSON.stringify([claims.iss, claims.sub])),
    subject: claims.sub,
    name: textOf('name') ?? textOf('preferred_username') ?? textOf('email') ?? claims.sub,
    email: textOf('email') ?? '',
    isOperator: values.some((value) => (value === true ? 'true' : value) === settings.OPERATOR_CLAIM_VALUE),
  };
}
