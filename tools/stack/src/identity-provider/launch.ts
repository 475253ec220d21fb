import { randomBytes } from 'node:crypto';
import { randomToken } from '@svc-trust/crypto';
import { programArgs } from '../paths';
import type { Supervisor } from '../processes/supervisor';
import { localUrl } from '../services/launch';

/** The settings by which services use the local provider. */
export interface ProviderSettings {
  portal: Record<string, string>;
  signIn: Record<string, string>;
  claimsCallback: { CLAIMS_CALLBACK_URL: string; CLAIMS_CALLBACK_SECRET: string };
}

/** Starts the local sign-in provider, which also answers the issuer's claims callback. */
export async function launchIdentityProvider(
  supervisor: Supervisor,
  port: number,
  { portalUrl, issuerUrl }: { portalUrl?: string; issuerUrl?: string },
  program = programArgs('identity-provider'),
): Promise<ProviderSettings> {
  const url = localUrl(port);
  const shared = { OIDC_ISSUER_URL: url, OIDC_CLIENT_SECRET: randomToken() };
  const portal = {
    ...shared,
    OIDC_CLIENT_ID: 'partner-portal',
    OPERATOR_CLAIM: 'roles',
    OPERATOR_CLAIM_VALUE: 'operator',
  };
  const claimsCallback = {
    CLAIMS_CALLBACK_URL: `${url}/claims`,
    CLAIMS_CALLBACK_SECRET: randomBytes(32).toString('base64'),
  };
  await supervisor.start({
    name: 'identity-provider',
    command: process.execPath,
    args: program,
    env: { ...portal, ...claimsCallback, PORTAL_URL: portalUrl ?? url, ISSUER_URL: issuerUrl },
    isReady: async () => (await fetch(`${url}/.well-known/openid-configuration`)).ok,
  });
  return { portal, signIn: { ...shared, OIDC_CLIENT_ID: 'issuer' }, claimsCallback };
}
