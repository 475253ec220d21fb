import { ASSERTION_KEY_NAME, AUTHENTICATION_KEY_NAME, type Identity } from './onboard';

type Settings = Record<string, string>;

function statusRegistrySettings({ partnerId, application }: Identity, registryUrl: string): Settings {
  const { access_token: accessToken, bootstrap_refresh_token: refreshToken } = application;
  return {
    SVC_PARTNER_ID: partnerId,
    SVC_STATUS_REGISTRY_API_URL: registryUrl,
    SVC_STATUS_REGISTRY_TOKEN_URL: `${registryUrl}/oauth/token`,
    SVC_STATUS_REGISTRY_CUSTOMER_KEY: application.customer_key,
    SVC_STATUS_REGISTRY_CUSTOMER_SECRET: application.customer_secret,
    ...(accessToken && { SVC_STATUS_REGISTRY_ACCESS_TOKEN: accessToken }),
    ...(refreshToken && { SVC_STATUS_REGISTRY_BOOTSTRAP_REFRESH_TOKEN: refreshToken }),
  };
}

export function issuerSettings(identity: Identity, registryUrl: string, externalUrl?: string): Settings {
  const kid = `${identity.did}#${ASSERTION_KEY_NAME}`;
  return {
    ...(externalUrl && { EXTERNAL_URL: externalUrl }),
    ISSUER_ID: identity.did,
    DID_SDJWT_VERIFICATION_METHOD: kid,
    SDJWT_KEY: identity.keys.assertion,
    DID_STATUS_LIST_VERIFICATION_METHOD: kid,
    STATUS_LIST_KEY: identity.keys.assertion,
    ...statusRegistrySettings(identity, registryUrl),
  };
}

export function trustListSettings(identity: Identity, registryUrl: string): Settings {
  return {
    TRUST_ANCHOR_DID: identity.did,
    DID_VERIFICATION_METHOD: `${identity.did}#${ASSERTION_KEY_NAME}`,
    SIGNING_KEY: identity.keys.assertion,
    ...statusRegistrySettings(identity, registryUrl),
  };
}

/** The management service gets no private key. */
export function verifierSettings(
  { did, keys }: Identity,
  externalUrl?: string,
): { management: Settings; wallet: Settings } {
  const management = { ...(externalUrl && { EXTERNAL_URL: externalUrl }), VERIFIER_DID: did };
  return {
    management,
    wallet: {
      ...management,
      DID_VERIFICATION_METHOD: `${did}#${AUTHENTICATION_KEY_NAME}`,
      SIGNING_KEY: keys.authentication,
    },
  };
}
