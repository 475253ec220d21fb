import { LOOPBACK } from '../ports';
import type { ServiceName } from '../services/launch';
import { clientsOf, type Ecosystem } from './ecosystem';

/** What a business system knows of the local stack. */
export interface LocalStack {
  urls: Record<ServiceName, string>;
  issuerDid: string;
  anchorDid: string;
}

export function localEcosystem({ urls, issuerDid, anchorDid }: LocalStack): Ecosystem {
  return {
    apis: clientsOf((service) => ({ url: urls[service] })),
    issuerDid,
    anchor: { did: anchorDid, trust_registry_uri: urls['trust-list'] },
    allowInsecureLoopback: true,
    receiver: { address: LOOPBACK, port: 0, host: LOOPBACK },
  };
}
