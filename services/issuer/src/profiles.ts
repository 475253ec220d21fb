import { CONTENT_ENCRYPTIONS, type JweRecipient, PROOF_ALGORITHMS } from '@svc-trust/crypto';
import { SWISS_PROFILE_VERSIONS } from '@svc-trust/trust';

export const PROFILE_NAMES = ['svc', 'swiss', 'haip'] as const;
type ProfileName = (typeof PROFILE_NAMES)[number];

/** What the wallets of one ecosystem demand of an issuer, and what they cannot do. */
export interface Profile {
  /** For messages. No code asks for a profile by its name. */
  name: ProfileName;
  neededSettings: readonly (
    'ISSUER_ID' | 'X509_CERTIFICATE_CHAIN' | 'OIDC_ISSUER_URL' | 'WALLET_ATTESTERS_FILE'
  )[];
  needsDpop: boolean;
  needsEncryption: boolean;
  needsPushedRequests: boolean;
  needsWalletAttestation: boolean;
  /** Credentials, their status lists and the metadata are signed under the certificate. */
  signsWithCertificate: boolean;
  /** Only SD-JWTs are issued, and the one DID that signs the metadata signs them. */
  signsWithOwnDid: boolean;
  /** A holder's key is never named by a DID. */
  bindsByKeyOnly: boolean;
  /** A wallet may ask again with a token or an offer that it has used. FAPI 2.0 and the Swiss renewal expect that. */
  allowsRetries: boolean;
  /** For DPoP proofs and wallet attestations. */
  clientAlgorithms: readonly string[];
  proofAlgorithms: readonly string[];
  encryptions: readonly JweRecipient['enc'][];
  /** An offer is passed by value, has no tx_code, and needs no sign-in. */
  hasPlainOffersOnly: boolean;
  takesNotifications: boolean;
  minBatchSize: number;
  /** A wallet gets one credential for each of its proofs, or none. */
  issuesWholeBatches: boolean;
  /** A key is attested when it is made, so its attestation has no nonce. A DPoP key may have one too. */
  attestsKeysAhead: boolean;
  /** `profile_version`, for the metadata and for all that belongs to a credential. */
  versions?: { metadata: string; credential: string };
  /** Metadata holds only what the swiyu wallets can read, and each type has the documents that they look for. */
  needsSwissMetadata: boolean;
  statusUploadVersion: 1 | 2;
  needsIdentityStatement: boolean;
}

const SVC: Profile = {
  name: 'svc',
  neededSettings: [],
  needsDpop: false,
  needsEncryption: false,
  needsPushedRequests: false,
  needsWalletAttestation: false,
  signsWithCertificate: false,
  signsWithOwnDid: false,
  bindsByKeyOnly: false,
  allowsRetries: false,
  clientAlgorithms: ['ES256', 'EdDSA'],
  proofAlgorithms: PROOF_ALGORITHMS,
  encryptions: CONTENT_ENCRYPTIONS,
  hasPlainOffersOnly: false,
  takesNotifications: true,
  minBatchSize: 2,
  issuesWholeBatches: false,
  attestsKeysAhead: false,
  needsSwissMetadata: false,
  statusUploadVersion: 1,
  needsIdentityStatement: false,
};

export const PROFILES: Record<ProfileName, Profile> = {
  svc: SVC,
  swiss: {
    ...SVC,
    name: 'swiss',
    neededSettings: ['ISSUER_ID'],
    needsDpop: true,
    needsEncryption: true,
    signsWithOwnDid: true,
    bindsByKeyOnly: true,
    allowsRetries: true,
    clientAlgorithms: ['ES256'],
    proofAlgorithms: ['ES256'],
    encryptions: ['A256GCM'],
    hasPlainOffersOnly: true,
    takesNotifications: false,
    minBatchSize: 10,
    issuesWholeBatches: true,
    attestsKeysAhead: true,
    versions: { metadata: SWISS_PROFILE_VERSIONS.issuance, credential: SWISS_PROFILE_VERSIONS.vc },
    needsSwissMetadata: true,
    statusUploadVersion: 2,
    needsIdentityStatement: true,
  },
  haip: {
    ...SVC,
    name: 'haip',
    neededSettings: ['X509_CERTIFICATE_CHAIN', 'OIDC_ISSUER_URL', 'WALLET_ATTESTERS_FILE'],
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
  ENCRYPTION_REQUIRED: boolean;
  WALLET_ATTESTATION_REQUIRED: boolean;
}): Profile {
  const profile = PROFILES[settings.ISSUER_PROFILE];
  return {
    ...profile,
    needsDpop: profile.needsDpop || settings.DPOP_REQUIRED,
    needsEncryption: profile.needsEncryption || settings.ENCRYPTION_REQUIRED,
    needsWalletAttestation: profile.needsWalletAttestation || settings.WALLET_ATTESTATION_REQUIRED,
  };
}
