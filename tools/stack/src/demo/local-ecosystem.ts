import { ApiClient } from '@svc-trust/client';
import { LOOPBACK } from '../ports';
import type { RunningServices } from '../services/start-services';
import type { Ecosystem } from './ecosystem';

export function localEcosystem({ urls, identities }: RunningServices): Ecosystem {
  return {
    apis: {
      issuer: new ApiClient(urls.issuer),
      verifier: new ApiClient(urls['verifier-management']),
      trustList: new ApiClient(urls['trust-list']),
      webhooks: new ApiClient(urls['webhook-dispatcher']),
    },
    issuerDid: identities.issuer.did,
    anchor: { did: identities.anchor.did, trust_registry_uri: urls['trust-list'] },
    allowInsecureLoopback: true,
    receiver: { address: LOOPBACK, port: 0, host: LOOPBACK },
  };
}
