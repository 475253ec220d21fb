import { randomToken } from '@svc-trust/crypto';
import { programArgs } from '../paths';
import type { Supervisor } from '../processes/supervisor';
import { localUrl } from '../services/launch';

/** Starts the local sign-in provider, and returns the portal's settings for it. */
export async function launchIdentityProvider(
  supervisor: Supervisor,
  port: number,
  portalUrl: string,
): Promise<Record<string, string>> {
  const settings = {
    OIDC_ISSUER_URL: localUrl(port),
    OIDC_CLIENT_ID: 'partner-portal',
    OIDC_CLIENT_SECRET: randomToken(),
    OPERATOR_CLAIM: 'roles',
    OPERATOR_CLAIM_VALUE: 'operator',
  };
  await supervisor.start({
    name: 'identity-provider',
    command: process.execPath,
    args: programArgs('identity-provider'),
    env: { ...settings, PORTAL_URL: portalUrl },
    isReady: async () => (await fetch(`${settings.OIDC_ISSUER_URL}/.well-known/openid-configuration`)).ok,
  });
  return settings;
}
