// A service's own certificate: its settings, and the checks of the start and the doctor.
import {
  type Certificate,
  certificateName,
  type CertifiedSigner,
  checkCertificateTime,
  DAY_MS,
  isIssuedBy,
  isoSeconds,
  isSameKey,
  isSelfSigned,
  MAX_CHAIN_LENGTH,
  parseCertificates,
} from '@svc-trust/crypto';
import { FormatError, messageOf } from '@svc-trust/encoding';
import { type Finding, runCheck, type ServiceContext } from '@svc-trust/service';
import {
  optional,
  parse,
  type Rule,
  secret,
  type SettingParser,
  SettingsError,
  type ValuesOf,
} from '@svc-trust/settings';
import { Gauge } from 'prom-client';
import type { KeyRing, signingSettings } from './key-ring';

const WARN_DAYS = 30;

export type OwnChain = readonly [Certificate, ...Certificate[]];

export interface OwnSigner extends CertifiedSigner {
  chain: OwnChain;
}

export const endOfChain = (chain: readonly Certificate[]): Date =>
  new Date(Math.min(...chain.map(({ notAfter }) => notAfter.getTime())));

const daysLeft = (chain: OwnChain): number => (endOfChain(chain).getTime() - Date.now()) / DAY_MS;

/** Why wallets would refuse the chain at present, if they would. */
export function findTimeFault(chain: readonly Certificate[]): string | undefined {
  try {
    for (const certificate of chain) checkCertificateTime(certificate, new Date());
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** An expired certificate is only a warning: a restart must not take down what the service does as a DID. */
const certificateChain: SettingParser<OwnChain> = (text, _environment, warn) => {
  if (/^(file:|\.{0,2}\/)\S*$/.test(text))
    throw new FormatError('this is a path; give it in X509_CERTIFICATE_CHAIN_FILE');
  const [leaf, ...issuers] = parseCertificates(text);
  issuers.reduce((certificate, issuer) => {
    if (isIssuedBy(certificate, issuer)) return issuer;
    throw new FormatError(
      `${certificateName(certificate)} is not issued by the one that follows it; put the leaf first, and then each issuer`,
    );
  }, leaf);
  // Wallets have the root already, and HAIP forbids sending it.
  const chain: OwnChain = [leaf, ...issuers.filter((issuer) => !isSelfSigned(issuer))];
  if (chain.length > MAX_CHAIN_LENGTH)
    throw new FormatError(`it exceeds the limit of ${MAX_CHAIN_LENGTH} certificates`);
  const days = Math.floor(daysLeft(chain));
  const doubt = findTimeFault(chain) ?? (days < WARN_DAYS ? `it has ${days} days left; renew it` : undefined);
  if (doubt) warn?.(doubt);
  return chain;
};

export const chainSettings = {
  // It is no secret, but people have it in a file, beside its key.
  X509_CERTIFICATE_CHAIN: secret(
    optional(
      certificateChain,
      "The service's own certificate and its issuers, as PEM, leaf first. A root is not sent.",
    ),
  ),
};

export const certificateSettings = {
  ...chainSettings,
  X509_SIGNING_KEY: secret(
    optional(parse.signingKey, "The P-256 private key of X509_CERTIFICATE_CHAIN's leaf, as PEM or JWK."),
  ),
  HSM_X509_KEY_ID: optional(
    parse.text,
    "For pkcs11: the label of the key pair of X509_CERTIFICATE_CHAIN's leaf.",
  ),
};

type CertificateValues = ValuesOf<typeof certificateSettings> & ValuesOf<typeof signingSettings>;

export const certificateRule: Rule<CertificateValues> = (values, isGiven) => {
  const needed =
    values.SIGNING_KEY_MANAGEMENT_METHOD === 'pkcs11'
      ? (['X509_CERTIFICATE_CHAIN', 'HSM_X509_KEY_ID', 'HSM_MODULE_PATH', 'HSM_USER_PIN'] as const)
      : (['X509_CERTIFICATE_CHAIN', 'X509_SIGNING_KEY'] as const);
  const given = (['X509_CERTIFICATE_CHAIN', 'X509_SIGNING_KEY', 'HSM_X509_KEY_ID'] as const).find(isGiven);
  if (!given) return [];
  return needed
    .filter((name) => !isGiven(name))
    .map((name) => ({ detail: `${name}: not set`, remedy: `It is needed with ${given}.` }));
};

/** Undefined if the service has no certificate. Throws a SettingsError if the key is not the leaf's. */
export function openCertifiedSigner(settings: CertificateValues, keyRing: KeyRing): OwnSigner | undefined {
  const { X509_CERTIFICATE_CHAIN: chain, X509_SIGNING_KEY: key, HSM_X509_KEY_ID: label } = settings;
  if (!chain) return undefined;
  const { setting, signer } = keyRing.main(['X509_SIGNING_KEY', key], ['HSM_X509_KEY_ID', label]);
  if (isSameKey(signer.publicKey, chain[0].publicKey)) return { chain, signer };
  throw new SettingsError([
    {
      detail: `${setting}: the key does not match ${certificateName(chain[0])}, the first of X509_CERTIFICATE_CHAIN`,
      remedy: 'Give the key for which that certificate was issued.',
    },
  ]);
}

export function reportDaysLeft({ metrics }: Pick<ServiceContext, 'metrics'>, chain: OwnChain): void {
  const gauge: Gauge = new Gauge({
    name: 'svc_certificate_days_left',
    help: 'Days until the first certificate of X509_CERTIFICATE_CHAIN expires',
    registers: [metrics],
    collect: () => gauge.set(daysLeft(chain)),
  });
}

/** `open` is given where the service has the key too. */
export function checkCertificate(chain: OwnChain, open?: () => Promise<unknown>): Promise<Finding> {
  const remedy =
    'Give a current certificate with its own key. `svc-trust pki request` makes a key and a request for your authority.';
  return runCheck('X509_CERTIFICATE_CHAIN', remedy, async () => {
    await open?.();
    const fault = findTimeFault(chain);
    if (fault) throw new Error(fault);
    return `${open ? 'it matches the key, and ' : 'it '}is valid until ${isoSeconds(endOfChain(chain))}`;
  });
}
