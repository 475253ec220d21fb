import {
  type OperatorClient,
  operatorClient,
  type TrustListClient,
  trustListClient,
} from '@svc-trust/client';
import type { Fetch } from '@svc-trust/did';
import { transportOver } from '@svc-trust/web';
import type { Config } from '../config';

export function backendClients(
  settings: Config,
  fetch: Fetch,
): { registry: OperatorClient; trustList: TrustListClient } {
  const transport = transportOver(fetch);
  return {
    registry: operatorClient({ url: settings.REGISTRY_URL, apiKey: settings.OPERATOR_TOKEN[0], transport }),
    trustList: trustListClient({
      url: settings.TRUST_LIST_URL,
      apiKey: settings.TRUST_LIST_API_KEY?.[0],
      transport,
    }),
  };
}
