// What a certificate must be to sign credentials. Each check throws a FormatError.
import {
  allowsUsage,
  type Certificate,
  certificateName,
  type CertificatePath,
  DAY_MS,
  type ExtensionName,
  EXTENSIONS,
  type KeyUsage,
} from '@svc-trust/crypto';
import { FormatError, getMember, isObject, type JsonObject, quote } from '@svc-trust/encoding';

export const DOCUMENT_SIGNER_USAGE = '1.0.18013.5.1.2';
export const READER_USAGE = '1.0.18013.5.1.6';

// Those of ISO 18013-5, ISO 23220-4 and the EU's reference implementation.
const SIGNER_USAGES = [DOCUMENT_SIGNER_USAGE, '1.0.23220.4.1.2', '1.3.130.2.0.0.1.2'];
const READER_USAGES = [READER_USAGE, '1.0.23220.4.1.6', '1.3.130.2.0.0.1.6'];

export const MAX_LIFE_DAYS = { root: 20 * 365 + 5, signer: 457, reader: 1187 };
const MDL_NAMESPACE = 'org.iso.18013.5.1';

const fault = (certificate: Certificate, reason: string): FormatError =>
  new FormatError(`${certificateName(certificate)} ${reason}`);

/** One authority may certify both issuers and verifiers, and a verifier must not be able to issue. */
export function checkMaySign([signer, issuer]: CertificatePath): void {
  const isFor = (usages: string[]): boolean =>
    usages.some((usage) => signer.extendedKeyUsage.includes(usage));
  if (isFor(READER_USAGES) && !isFor(SIGNER_USAGES))
    throw fault(signer, 'is for reader authentication, not for issuing');
  // A signer that is trusted by itself is the operator's choice, and test issuers sign with their roots.
  if (issuer && !allowsUsage(signer, 'digitalSignature') && !allowsUsage(signer, 'nonRepudiation'))
    throw fault(signer, 'has a key usage without digitalSignature');
}

/** ISO 18013-5, annex B. A signer that is trusted by itself has no root to check. */
export function checkIsoProfile([signer, root, beyond]: CertificatePath, claims: JsonObject): void {
  const breach = (certificate: Certificate, reason: string): FormatError =>
    fault(certificate, `breaks the ISO profile: it ${reason}`);
  const checkCommon = (certificate: Certificate, usages: KeyUsage[], maxDays: number): void => {
    const has = (name: ExtensionName): boolean => certificate.extensionIds.includes(EXTENSIONS[name]);
    const missing = (['subjectKeyIdentifier', 'crlDistributionPoints', 'issuerAltName'] as const).find(
      (name) => !has(name),
    );
    if (missing) throw breach(certificate, `has no ${missing}`);
    const forbidden = (['nameConstraints', 'policyMappings', 'policyConstraints'] as const).find(has);
    if (forbidden) throw breach(certificate, `has ${forbidden}`);
    if (!usages.every((usage) => certificate.keyUsage?.includes(usage)))
      throw breach(certificate, `needs the key usage ${usages.join(' and ')}`);
    if (Math.floor((certificate.notAfter.getTime() - certificate.notBefore.getTime()) / DAY_MS) > maxDays)
      throw breach(certificate, `is valid for more than ${maxDays} days`);
  };

  if (beyond) throw breach(signer, 'is not issued by the root itself');
  if (!signer.extendedKeyUsage.includes(DOCUMENT_SIGNER_USAGE))
    throw breach(signer, `lacks the extended key usage ${DOCUMENT_SIGNER_USAGE}`);
  checkCommon(signer, ['digitalSignature'], MAX_LIFE_DAYS.signer);
  if (!signer.country) throw breach(signer, 'names no country');
  if (root) {
    if (root.maxPathLength !== 0) throw breach(root, 'needs the path length 0');
    checkCommon(root, ['keyCertSign', 'cRLSign'], MAX_LIFE_DAYS.root);
    if (signer.country !== root.country)
      throw breach(signer, `is not of its root's country, ${quote(root.country)}`);
  }
  const licence = getMember(claims, MDL_NAMESPACE);
  const places = { issuing_country: signer.country, issuing_jurisdiction: signer.state };
  for (const [element, own] of Object.entries(places)) {
    if (own !== undefined && isObject(licence) && (licence[element] ?? own) !== own)
      throw breach(signer, `is for ${quote(own)}, which is not the licence's ${element}`);
  }
}
