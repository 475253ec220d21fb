import type { Fetch } from '@svc-trust/did';
import { documentWith, type Finding, MAX_CHECKED_BYTES, runCheck } from '@svc-trust/service';

export function checkProvider(issuer: string, fetch: Fetch): Promise<Finding> {
  return runCheck('OIDC_ISSUER_URL', 'Give the issuer exactly as the provider spells it.', async () => {
    const discovery = documentWith(
      `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`,
      'issuer',
      issuer,
    );
    discovery.recognise(await fetch(discovery.url, { maxBytes: MAX_CHECKED_BYTES }));
    return 'it is an OpenID provider';
  });
}
