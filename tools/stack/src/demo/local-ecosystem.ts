import { LOOPBACK } from '../ports';
import type { ServiceName } from '../services/launch';
import { clientsOf, type Ecosystem } from './ecosystem';

/** What a business system knows of the local stack. */
export interface LocalStack {
  urls: Record<ServiceName, string>;
  issuerDid: string;
  anchorDid: string;
  publicUrl?: string;
}

export function localEcosystem({ urls, issuerDid, anchorDid, publicUrl }: LocalStack): Ecosystem {
  return {
    apis: clientsOf((service) => ({ url: urls[service] })),
    issuerDid,
    anchor: { did: anchorDid, trust_registry_uri: publicUrl ?? urls['trust-list'] },
    allowInsecureLoopback: publicUrl === undefined,
    receiver: { address: LOOPBACK, port: 0, host: LOOPBACK },
  };
}
