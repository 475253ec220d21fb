import { clientsOf, type Ecosystem } from '@svc-trust/stack';

/** The installation, as the pod of `businessSystemPod` sees it. */
export function ecosystemInCluster(): Ecosystem {
  const {
    MANAGEMENT_API_KEYS,
    TRUST_LIST_API_KEYS,
    ISSUER_ID = '',
    TRUST_ANCHOR_DID = '',
    DOMAIN = '',
    RELEASE = '',
  } = process.env;
  return {
    apis: clientsOf((service) => ({
      url: `http://${RELEASE}-${service}`,
      apiKey: service === 'trust-list' ? TRUST_LIST_API_KEYS : MANAGEMENT_API_KEYS,
    })),
    issuerDid: ISSUER_ID,
    anchor: { did: TRUST_ANCHOR_DID, trust_registry_uri: `https://trust.${DOMAIN}` },
    allowInsecureLoopback: false,
    receiver: { address: '0.0.0.0', port: 8000, host: 'business-system' },
  };
}
