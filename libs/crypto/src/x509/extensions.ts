import { FormatError } from '@svc-trust/encoding';
import type { BitString, OctetString } from 'asn1js';
import * as pkijs from 'pkijs';

export const EXTENSIONS = {
  subjectKeyIdentifier: '2.5.29.14',
  keyUsage: '2.5.29.15',
  subjectAltName: '2.5.29.17',
  issuerAltName: '2.5.29.18',
  basicConstraints: '2.5.29.19',
  nameConstraints: '2.5.29.30',
  crlDistributionPoints: '2.5.29.31',
  certificatePolicies: '2.5.29.32',
  policyMappings: '2.5.29.33',
  authorityKeyIdentifier: '2.5.29.35',
  policyConstraints: '2.5.29.36',
  extendedKeyUsage: '2.5.29.37',
  inhibitAnyPolicy: '2.5.29.54',
};
export type ExtensionName = keyof typeof EXTENSIONS;

const KEY_USAGES = { digitalSignature: 0x80, nonRepudiation: 0x40, keyCertSign: 0x04, cRLSign: 0x02 };
export type KeyUsage = keyof typeof KEY_USAGES;

// The kinds of GeneralName.
const [DNS_NAME, URI] = [2, 6];

/** What a certificate's extensions say. Key identifiers are in base64url, as OpenID4VP writes them. */
export interface Extensions {
  readonly extensionIds: readonly string[];
  /** The OIDs of critical extensions that we do not process. */
  readonly unknownCritical: readonly string[];
  readonly isCa: boolean;
  readonly maxPathLength: number | undefined;
  /** Undefined where the certificate does not restrict it. */
  readonly keyUsage: readonly KeyUsage[] | undefined;
  readonly extendedKeyUsage: readonly string[];
  readonly keyId: string | undefined;
  readonly authorityKeyId: string | undefined;
  readonly dnsNames: readonly string[];
  /** Undefined if it names no CRL, and empty if it names one in another way than by a URL. */
  readonly crlUrls: readonly string[] | undefined;
}

export function readExtensions(extensions: readonly pkijs.Extension[]): Extensions {
  const extensionIds = extensions.map(({ extnID }) => extnID);
  if (new Set(extensionIds).size < extensionIds.length) throw new FormatError('it has an extension twice');
  const valueOf = (name: ExtensionName): unknown => {
    const extension = extensions.find(({ extnID }) => extnID === EXTENSIONS[name]);
    const value = extension?.parsedValue as { parsingError?: string } | null | undefined;
    if (extension && (!value || value.parsingError)) throw new FormatError(`its ${name} cannot be read`);
    return value;
  };
  const constraints = valueOf('basicConstraints') as pkijs.BasicConstraints | undefined;
  const usage = valueOf('keyUsage') as BitString | undefined;
  const usageBits = usage?.valueBlock.valueHexView[0] ?? 0;
  const known: string[] = Object.values(EXTENSIONS);
  return {
    extensionIds,
    unknownCritical: extensions
      .filter(({ critical, extnID }) => critical && !known.includes(extnID))
      .map(({ extnID }) => extnID),
    isCa: constraints?.cA ?? false,
    maxPathLength:
      typeof constraints?.pathLenConstraint === 'number' ? constraints.pathLenConstraint : undefined,
    keyUsage: usage && (Object.keys(KEY_USAGES) as KeyUsage[]).filter((name) => usageBits & KEY_USAGES[name]),
    extendedKeyUsage: (valueOf('extendedKeyUsage') as pkijs.ExtKeyUsage | undefined)?.keyPurposes ?? [],
    keyId: identifierOf(valueOf('subjectKeyIdentifier') as OctetString | undefined),
    authorityKeyId: identifierOf(
      (valueOf('authorityKeyIdentifier') as pkijs.AuthorityKeyIdentifier | undefined)?.keyIdentifier,
    ),
    dnsNames: namesOf((valueOf('subjectAltName') as pkijs.AltName | undefined)?.altNames, DNS_NAME),
    crlUrls: crlUrlsOf(extensions.find(({ extnID }) => extnID === EXTENSIONS.crlDistributionPoints)),
  };
}

const identifierOf = (octets: OctetString | undefined): string | undefined =>
  octets && Buffer.from(octets.valueBlock.valueHexView).toString('base64url');

const namesOf = (names: unknown, kind: number): string[] =>
  (Array.isArray(names) ? (names as pkijs.GeneralName[]) : [])
    .filter(({ type }) => type === kind)
    .map(({ value }) => String(value));

export const urlsOf = (names: unknown): string[] => namesOf(names, URI);

function crlUrlsOf(extension: pkijs.Extension | undefined): string[] | undefined {
  // Google's sample root has the extension with an empty sequence, which takes two bytes.
  if (!extension || extension.extnValue.valueBlock.valueHexView.length <= 2) return undefined;
  const points = (extension.parsedValue as pkijs.CRLDistributionPoints | null)?.distributionPoints ?? [];
  return points.flatMap(({ distributionPoint }) => urlsOf(distributionPoint));
}

/** RFC 5280 section 4.2.1.3: without the extension, a key may be used for anything. */
export const allowsUsage = ({ keyUsage }: Extensions, usage: KeyUsage): boolean =>
  keyUsage?.includes(usage) ?? true;
