import { selectClaims } from '@svc-trust/credentials';
import { sha256 } from '@svc-trust/crypto';
import type { Fetch } from '@svc-trust/did';
import { OpenIdProvider, type PersonClaims } from '@svc-trust/openid';
import type { Config } from '../config';
import type { Person } from './sessions';

export const providerOf = (settings: Config, fetch: Fetch): OpenIdProvider =>
  new OpenIdProvider(settings, `${settings.EXTERNAL_URL}/sign-in/callback`, fetch);

export function personOf(
  claims: PersonClaims,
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
