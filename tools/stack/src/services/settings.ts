import { join } from 'node:path';
import { ASSERTION_KEY_NAME, AUTHENTICATION_KEY_NAME, type Identity } from '@svc-trust/client';
import { ROOT } from '../paths';

type Settings = Record<string, string>;

/** What the demo shows of itself. The launcher's environment may replace these. */
export const DEMO_METADATA: Settings = {
  METADATA_CONFIG_FILE: join(ROOT, 'tools', 'stack', 'demo', 'issuer-metadata.json'),
  OPENID_CLIENT_METADATA_FILE: join(ROOT, 'tools', 'stack', 'demo', 'client-metadata.json'),
};

function statusRegistrySettings({ partnerId, application }: Identity, registryUrl: string): Settings {
  return {
    SVC_PARTNER_ID: partnerId,
    SVC_STATUS_REGISTRY_API_URL: registryUrl,
    SVC_STATUS_REGISTRY_TOKEN_URL: `${registryUrl}/oauth/token`,
    SVC_STATUS_REGISTRY_CUSTOMER_KEY: application.customer_key,
    SVC_STATUS_REGISTRY_CUSTOMER_SECRET: application.customer_secret,
    SVC_STATUS_REGISTRY_ACCESS_TOKEN: application.access_token,
    SVC_STATUS_REGISTRY_BOOTSTRAP_REFRESH_TOKEN: application.bootstrap_refresh_token,
  };
}

export function issuerSettings(identity: Identity, registryUrl: string, externalUrl: string): Settings {
  const kid = `${identity.did}#${ASSERTION_KEY_NAME}`;
  return {
    ...statusRegistrySettings(identity, registryUrl),
    EXTERNAL_URL: externalUrl,
    ISSUER_ID: identity.did,
    DID_SDJWT_VERIFICATION_METHOD: kid,
    SDJWT_KEY: identity.keys.assertion,
    DID_STATUS_LIST_VERIFICATION_METHOD: kid,
    STATUS_LIST_KEY: identity.keys.assertion,
  };
}

export function trustListSettings(identity: Identity, registryUrl: string): Settings {
  return {
    ...statusRegistrySettings(identity, registryUrl),
    TRUST_ANCHOR_DID: identity.did,
    DID_VERIFICATION_METHOD: `${identity.did}#${ASSERTION_KEY_NAME}`,
    SIGNING_KEY: identity.keys.assertion,
  };
}

/** The management service gets no private key. */
export function verifierSettings(
  { did, keys }: Identity,
  externalUrl: string,
): { management: Settings; wallet: Settings } {
  const management = { EXTERNAL_URL: externalUrl, VERIFIER_DID: did };
  return {
    management,
    wallet: {
      ...management,
      DID_VERIFICATION_METHOD: `${did}#${AUTHENTICATION_KEY_NAME}`,
      SIGNING_KEY: keys.authentication,
    },
  };
}
