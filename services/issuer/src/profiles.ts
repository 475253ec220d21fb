/** What the wallets of one ecosystem demand of an issuer. */
export interface Profile {
  needsDpop: boolean;
  needsPushedRequests: boolean;
  needsWalletAttestation: boolean;
  /** Credentials, their status lists and the metadata are signed under the certificate. */
  signsWithCertificate: boolean;
  /** A holder's key is never named by a DID. */
  bindsByKeyOnly: boolean;
  /** A wallet may ask again with a token or an offer that it has used, as FAPI 2.0 and its test suite expect. */
  allowsRetries: boolean;
}

export const PROFILE_NAMES = ['svc', 'haip'] as const;
type ProfileName = (typeof PROFILE_NAMES)[number];

export const PROFILES: Record<ProfileName, Profile> = {
  svc: {
    needsDpop: false,
    needsPushedRequests: false,
    needsWalletAttestation: false,
    signsWithCertificate: false,
    bindsByKeyOnly: false,
    allowsRetries: false,
  },
  haip: {
    needsDpop: true,
    needsPushedRequests: true,
    needsWalletAttestation: true,
    signsWithCertificate: true,
    bindsByKeyOnly: true,
    allowsRetries: true,
  },
};

/** The profile, with what the settings demand on top of it. */
export function profileOf(settings: {
  ISSUER_PROFILE: ProfileName;
  DPOP_REQUIRED: boolean;
  WALLET_ATTESTATION_REQUIRED: boolean;
}): Profile {
  const profile = PROFILES[settings.ISSUER_PROFILE];
  return {
    ...profile,
    needsDpop: profile.needsDpop || settings.DPOP_REQUIRED,
    needsWalletAttestation: profile.needsWalletAttestation || settings.WALLET_ATTESTATION_REQUIRED,
  };
}
