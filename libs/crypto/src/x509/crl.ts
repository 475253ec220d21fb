import { verify } from 'node:crypto';
import { FormatError, showBytes } from '@svc-trust/encoding';
import { type AsnType, fromBER, Sequence } from 'asn1js';
import { CertificateRevocationList, type IssuingDistributionPoint } from 'pkijs';
import { type Certificate, toPkijs } from './certificate';
import { allowsUsage, urlsOf } from './extensions';
import { certificateName } from './path';
import { RSA_PSS, signatureAlgorithmOf, ACCEPTED_SIGNATURE_ALGORITHMS } from './signatures';

export const MAX_CRL_BYTES = 256 * 1024;
const MAX_ASN1_NESTING = 16;
const MAX_ASN1_ITEMS = 60_000;
const ISSUING_DISTRIBUTION_POINT = '2.5.29.28';

/** A certificate revocation list whose signature has been checked. */
export interface Crl {
  readonly thisUpdate: Date;
  readonly nextUpdate: Date | undefined;
  readonly revoked: ReadonlySet<bigint>;
  /** Whether it is the whole list for this certificate of its issuer. */
  covers(certificate: Certificate): boolean;
}

/** Takes DER or PEM. Throws a FormatError unless `issuer` has signed it. */
export async function readCrl(bytes: Buffer, issuer: Certificate): Promise<Crl> {
  const crl = parse(bytes);
  if (!allowsUsage(issuer, 'cRLSign')) throw new FormatError(`${certificateName(issuer)} may not sign CRLs`);
  if (!(await isCrlSignedBy(crl, issuer)))
    throw new FormatError(`it is not signed by ${certificateName(issuer)}`);
  const extensions = crl.crlExtensions?.extensions ?? [];
  // Such as the mark of a delta CRL, which lacks the earlier revocations.
  const unknown = extensions.find(
    ({ critical, extnID }) => critical && extnID !== ISSUING_DISTRIBUTION_POINT,
  );
  if (unknown)
    throw new FormatError(`it has the critical extension ${unknown.extnID}, which is not supported`);
  const scope = extensions.find(({ extnID }) => extnID === ISSUING_DISTRIBUTION_POINT);
  return {
    thisUpdate: crl.thisUpdate.value,
    nextUpdate: crl.nextUpdate?.value,
    revoked: new Set(crl.revokedCertificates?.map(({ userCertificate }) => userCertificate.toBigInt())),
    covers: scope ? coverageOf(scope.parsedValue as Scope | null) : () => true,
  };
}

function parse(bytes: Buffer): CertificateRevocationList {
  if (bytes.length > MAX_CRL_BYTES)
    throw new FormatError(`it exceeds the limit of ${showBytes(MAX_CRL_BYTES)}`);
  const pem = /-----BEGIN X509 CRL-----([^-]*)/.exec(bytes.toString('latin1'))?.[1];
  const der = new Uint8Array(pem === undefined ? bytes : Buffer.from(pem, 'base64'));
  let cause = '';
  try {
    const { result } = fromBER(der, { maxDepth: MAX_ASN1_NESTING, maxNodes: MAX_ASN1_ITEMS });
    cause = result.error && ` (${result.error})`;
    dropEmptyExtensions(result);
    return new CertificateRevocationList({ schema: result });
  } catch {
    throw new FormatError(`it is not a CRL in DER or PEM${cause}`);
  }
}

const membersOf = (item: AsnType | undefined): AsnType[] =>
  item instanceof Sequence ? item.valueBlock.value : [];

/** Some authorities end each entry with an empty list of extensions, which pkijs refuses. The signed bytes stay as they came. */
function dropEmptyExtensions(crl: AsnType): void {
  const entries = membersOf(membersOf(crl)[0]).flatMap(membersOf).map(membersOf);
  for (const fields of entries)
    if (fields[2] instanceof Sequence && membersOf(fields[2]).length === 0) fields.pop();
}

async function isCrlSignedBy(crl: CertificateRevocationList, issuer: Certificate): Promise<boolean> {
  const issuerCertificate = toPkijs(issuer);
  const algorithmId = signatureAlgorithmOf(crl.signatureAlgorithm);
  const digest = ACCEPTED_SIGNATURE_ALGORITHMS.get(algorithmId);
  if (digest === undefined) throw new FormatError(`its algorithm ${algorithmId} is weak or unknown`);
  try {
    if (algorithmId === RSA_PSS) return await crl.verify({ issuerCertificate });
    // On node:crypto, because pkijs knows no brainpool curve.
    const signature = crl.signatureValue.valueBlock.valueHexView;
    return (
      crl.issuer.isEqual(issuerCertificate.subject) &&
      verify(digest, crl.tbsView, issuer.publicKey, signature)
    );
  } catch {
    // Both throw for a key of another kind than the algorithm's.
    return false;
  }
}

type Scope = IssuingDistributionPoint & { parsingError?: string };

/** RFC 5280 section 6.3.3. Without it, one part of an authority's CRL could be served in place of another. */
function coverageOf(scope: Scope | null): Crl['covers'] {
  if (!scope || scope.parsingError) throw new FormatError('its issuing distribution point cannot be read');
  const { onlyContainsCACerts: onlyCas, onlyContainsUserCerts: onlyLeaves } = scope;
  const isPartial = scope.onlySomeReasons !== undefined || scope.onlyContainsAttributeCerts;
  const urls = scope.distributionPoint && urlsOf(scope.distributionPoint);
  return ({ isCa, crlUrls = [] }) =>
    !isPartial && !(isCa ? onlyLeaves : onlyCas) && (urls?.some((url) => crlUrls.includes(url)) ?? true);
}
