import { messageOf, quote } from '@svc-trust/encoding';
import { admit, invalidRequest, registryPolicy } from '@svc-trust/http';
import { isSecureUrl } from '@svc-trust/settings';
import { MAX_FAULTS } from '@svc-trust/validation';
import type { Config } from '../config';
import type { CreateRequest } from './create-request';

/** A URL that the settings rule out is refused now, and not when the wallet is waiting. */
export function checkUrls(
  body: CreateRequest,
  { ACCEPTED_REGISTRY_HOSTS, ALLOW_INSECURE_LOOPBACK }: Config,
): void {
  const { trust_anchors: anchors = [], accepted_issuer_urls: issuers = [] } = body;
  const faults: string[] = [];
  const checkReadable = (field: string, url: string): void => {
    try {
      admit(url, registryPolicy(ACCEPTED_REGISTRY_HOSTS, ALLOW_INSECURE_LOOPBACK));
    } catch (error) {
      faults.push(`${field}: ${messageOf(error)}`);
    }
  };
  for (const [index, anchor] of anchors.entries())
    checkReadable(`trust_anchors[${index}].trust_registry_uri`, anchor.trust_registry_uri);
  for (const [index, url] of issuers.entries()) checkReadable(`accepted_issuer_urls[${index}]`, url);
  const forWallets = {
    'configuration_override.external_url': body.configuration_override?.external_url,
    redirect_uri: body.redirect_uri,
    origin: body.origin,
  };
  for (const [field, url] of Object.entries(forWallets)) {
    if (url?.startsWith('http:') && !isSecureUrl(url, ALLOW_INSECURE_LOOPBACK))
      faults.push(`${field}: ${quote(url)} must be https`);
  }
  if (faults.length > 0) throw invalidRequest(faults.slice(0, MAX_FAULTS).join('; '));
}
