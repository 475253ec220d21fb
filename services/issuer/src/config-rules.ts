// Which of the issuer's settings need which others.
import { certificateName, isSelfSigned } from '@svc-trust/crypto';
import { isWebDid } from '@svc-trust/did';
import { messageOf, quote } from '@svc-trust/encoding';
import { signingRule } from '@svc-trust/identities';
import { providerSettings } from '@svc-trust/openid';
import { missingOf, parse, required, type Rule, type SettingFault } from '@svc-trust/settings';
import { statusListSettings } from '@svc-trust/status-lists';
import { checkMaySign } from '@svc-trust/trust';
import type { Config } from './config';
import { fitsProfile } from './metadata/fit-to-profile';
import { settingsNeededBy } from './metadata/type-needs';
import { PROFILES } from './profiles';

export const SIGNED_IN_PATH = '/oid4vci/api/signed-in';

export const signInSettings = providerSettings(SIGNED_IN_PATH);

export const didSettings = {
  ISSUER_ID: required(parse.hostedDid, "The issuer's DID. An issuer needs a DID, a certificate, or both."),
  DID_SDJWT_VERIFICATION_METHOD: required(
    parse.verificationMethod,
    'With ISSUER_ID: the id of the assertion key that signs credentials.',
  ),
  DID_STATUS_LIST_VERIFICATION_METHOD: required(
    parse.verificationMethod,
    'With ISSUER_ID: the id of the assertion key that signs status lists.',
  ),
};

type Name = keyof Config;
type IsGiven = (name: Name) => boolean;

const anyOf = (group: Partial<Record<Name, unknown>>, isGiven: IsGiven): boolean =>
  (Object.keys(group) as Name[]).some(isGiven);

const neededFor = (reason: string, isGiven: IsGiven, ...names: Name[]): SettingFault[] =>
  names.filter((name) => !isGiven(name)).map((name) => ({ detail: `${name}: not set`, remedy: reason }));

/** A certificate needs no DID, and a did:web no registry. */
export const didRule: Rule<Config> = (values, isGiven, warn) => {
  const { STATUS_LIST_VALIDITY_SEC: _validity, ...registry } = statusListSettings;
  const hasRegistry = anyOf(registry, isGiven);
  const hasDid = anyOf(didSettings, isGiven) || isGiven('SDJWT_KEY') || hasRegistry;
  if (!hasDid && isGiven('X509_CERTIFICATE_CHAIN')) return [];
  return [
    ...missingOf(didSettings, isGiven),
    ...signingRule('SDJWT_KEY', 'STATUS_LIST_KEY')(values, isGiven, warn),
    ...(hasRegistry || !isWebDid(values.ISSUER_ID ?? '') ? missingOf(registry, isGiven) : []),
  ];
};

/** `pki init` leaves a reader's certificate and the roots beside the signer's, and they are easily mixed up. */
export const signerRule: Rule<Config> = (
  { X509_CERTIFICATE_CHAIN: chain, ISSUER_PROFILE = 'svc' },
  _isGiven,
  warn,
) => {
  if (!chain) return [];
  const remedy = "Give a document signer's certificate.";
  try {
    checkMaySign(chain);
  } catch (error) {
    return [{ detail: `X509_CERTIFICATE_CHAIN: ${messageOf(error)}`, remedy }];
  }
  if (!isSelfSigned(chain[0])) return [];
  const detail = `X509_CERTIFICATE_CHAIN: ${certificateName(chain[0])} is self-signed, which HAIP and ISO 18013-5 do not allow a signer to be`;
  if (PROFILES[ISSUER_PROFILE].signsWithCertificate) return [{ detail, remedy }];
  warn(detail);
  return [];
};

export const signInRule: Rule<Config> = (_values, isGiven) =>
  (['OIDC_ISSUER_URL', 'OIDC_CLIENT_ID', 'OIDC_CLIENT_SECRET'] as const).some(isGiven)
    ? missingOf(signInSettings, isGiven)
    : [];

export const callbackRule: Rule<Config> = (_values, isGiven) =>
  isGiven('CLAIMS_CALLBACK_URL') && !isGiven('WEBHOOK_SECRET')
    ? neededFor(
        'It signs the requests to CLAIMS_CALLBACK_URL. Make one with `openssl rand -base64 32`.',
        isGiven,
        'CLAIMS_CALLBACK_SECRET',
      )
    : [];

export const profileRule: Rule<Config> = (values, isGiven, warn) => {
  const profile = PROFILES[values.ISSUER_PROFILE ?? 'svc'];
  const chosen = `ISSUER_PROFILE=${profile.name}`;
  const overruled = {
    DPOP_REQUIRED: profile.needsDpop && values.DPOP_REQUIRED === false,
    ENCRYPTION_REQUIRED: profile.needsEncryption && values.ENCRYPTION_REQUIRED === false,
    OFFER_BY_REFERENCE: profile.hasPlainOffersOnly && values.OFFER_BY_REFERENCE === true,
    OIDC_ISSUER_URL: profile.hasPlainOffersOnly,
  };
  for (const [name, isOverruled] of Object.entries(overruled))
    if (isOverruled && isGiven(name as Name)) warn(`${name}: it has no effect under ${chosen}`);
  if (profile.needsIdentityStatement && !isGiven('TRUST_REGISTRY_URL'))
    warn(
      'TRUST_REGISTRY_URL: not set, so wallets are shown no identity statement, and may refuse the issuer',
    );
  const faults = neededFor(`${chosen} needs it.`, isGiven, ...profile.neededSettings);
  if (isGiven('TRUST_REGISTRY_URL'))
    faults.push(...neededFor('The statements at TRUST_REGISTRY_URL are about a DID.', isGiven, 'ISSUER_ID'));
  if (values.WALLET_ATTESTATION_REQUIRED && !profile.needsWalletAttestation)
    faults.push(...neededFor('WALLET_ATTESTATION_REQUIRED needs it.', isGiven, 'WALLET_ATTESTERS_FILE'));
  return faults;
};

/** The issuer does not start with a type that it could not issue as the file describes it. */
export const typesRule: Rule<Config> = ({ METADATA_CONFIG_FILE: file, ISSUER_PROFILE = 'svc' }, isGiven) => {
  const given = Object.entries(file?.credential_configurations_supported ?? {});
  const types = given.filter(([, type]) => fitsProfile(type, PROFILES[ISSUER_PROFILE]));
  if (given.length > 0 && types.length === 0) {
    const detail = `METADATA_CONFIG_FILE: ISSUER_PROFILE=${ISSUER_PROFILE} can issue none of its types`;
    return [{ detail, remedy: 'Add an SD-JWT type that the DID signs.' }];
  }
  return types.flatMap(([id, type]) => {
    if (type.issuance?.signer === 'did' && PROFILES[ISSUER_PROFILE].signsWithCertificate) {
      const detail = `METADATA_CONFIG_FILE: the type ${quote(id)} has the signer did, which ISSUER_PROFILE=${ISSUER_PROFILE} does not allow`;
      return [{ detail, remedy: 'Leave issuance.signer out.' }];
    }
    return settingsNeededBy(type).flatMap(([name, reason]) =>
      neededFor(`The type ${quote(id)} in METADATA_CONFIG_FILE needs it: ${reason}.`, isGiven, name),
    );
  });
};
