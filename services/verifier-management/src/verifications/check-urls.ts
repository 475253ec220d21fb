import { messageOf, quote } from '@svc-trust/encoding';
import { admit, invalidRequest, registryPolicy } from '@svc-trust/http';
import { isSecureUrl } from '@svc-trust/settings';
import type { Config } from '../config';
import type { CreateRequest } from './create-request';

/** A URL that the settings rule out is refused now, and not when the wallet is waiting. */
export function checkUrls(
  { trust_anchors: anchors = [], configuration_override: override, redirect_uri: redirectUri }: CreateRequest,
  { ACCEPTED_REGISTRY_HOSTS, ALLOW_INSECURE_LOOPBACK }: Config,
): void {
  const faults: string[] = [];
  for (const [index, { trust_registry_uri: url }] of anchors.entries()) {
    try {
      admit(url, registryPolicy(ACCEPTED_REGISTRY_HOSTS, ALLOW_INSECURE_LOOPBACK));
    } catch (error) {
      faults.push(`trust_anchors[${index}].trust_registry_uri: ${messageOf(error)}`);
    }
  }
  const forWallets = {
    'configuration_override.external_url': override?.external_url,
    redirect_uri: redirectUri,
  };
  for (const [field, url] of Object.entries(forWallets)) {
    if (url?.startsWith('http:') && !isSecureUrl(url, ALLOW_INSECURE_LOOPBACK))
      faults.push(`${field}: ${quote(url)} must be https`);
  }
  if (faults.length > 0) throw invalidRequest(faults.join('; '));
}
