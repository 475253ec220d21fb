// Makes certificates by ISO 18013-5, annex B. They are for tests: a real root belongs in an HSM.
import { createPublicKey, type KeyObject, randomBytes, webcrypto } from 'node:crypto';
import { type Certificate, DAY_MS, generatePrivateKey, readCertificate } from '@svc-trust/crypto';
import { DOCUMENT_SIGNER_USAGE, MAX_LIFE_DAYS, READER_USAGE } from '@svc-trust/trust';
import type * as X509 from '@peculiar/x509';
import { Integer } from 'asn1js';

export interface Certified {
  certificate: Certificate;
  key: KeyObject;
}

export interface Subject {
  name: string;
  organisation: string;
  /** Two capital letters. */
  country: string;
  dnsNames?: readonly string[];
}

/** What an authority writes about itself into each certificate. */
export interface AuthorityAddresses {
  contact: string;
  /** Without it, no CRL is named, and none is looked for. */
  crlUrl?: string;
}

export type Role = 'signer' | 'reader';

const USAGES: Record<Role, string> = { signer: DOCUMENT_SIGNER_USAGE, reader: READER_USAGE };
// So that a device whose clock is behind takes a new certificate.
const BACKDATED_MS = 3_600_000;
const ROOT_DAYS = 3650;
const CRL_NUMBER = '2.5.29.20';
const ES256 = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };

/** It takes a while to load, and most commands need none of it. */
async function library(): Promise<typeof X509> {
  await import('reflect-metadata');
  return import('@peculiar/x509');
}

async function webKeys(key: KeyObject): Promise<webcrypto.CryptoKeyPair> {
  const der = { format: 'der' } as const;
  const { subtle } = webcrypto;
  return {
    privateKey: await subtle.importKey('pkcs8', key.export({ ...der, type: 'pkcs8' }), ES256, false, [
      'sign',
    ]),
    publicKey: await subtle.importKey(
      'spki',
      createPublicKey(key).export({ ...der, type: 'spki' }),
      ES256,
      true,
      ['verify'],
    ),
  };
}

/** With the string types given, the library takes each value as text, and not as the syntax of a name. */
const nameOf = (x509: typeof X509, { country, organisation, name }: Subject): X509.Name =>
  new x509.Name([
    { C: [{ printableString: country }] },
    { O: [{ utf8String: organisation }] },
    { CN: [{ utf8String: name }] },
  ]);

const parsed = (x509: typeof X509, { der }: Certificate): X509.X509Certificate =>
  new x509.X509Certificate(new Uint8Array(der));

function dnsNamesOf(x509: typeof X509, { dnsNames = [] }: Subject): X509.Extension[] {
  const names = dnsNames.map((value) => ({ type: 'dns' as const, value }));
  return names.length > 0 ? [new x509.SubjectAlternativeNameExtension(names)] : [];
}

async function certify(
  subject: Subject,
  days: number,
  { contact, crlUrl }: AuthorityAddresses,
  extensionsOf: (x509: typeof X509) => X509.Extension[],
  issuer?: Certified,
): Promise<Certified> {
  const x509 = await library();
  const key = generatePrivateKey('ES256');
  const [own, issuers] = [await webKeys(key), await webKeys(issuer?.key ?? key)];
  // From midnight, because credentials are dated to the day, and never to before their certificate.
  const notBefore = new Date(Math.floor((Date.now() - BACKDATED_MS) / DAY_MS) * DAY_MS);
  const made = await x509.X509CertificateGenerator.create({
    serialNumber: `7${randomBytes(16).toString('hex').slice(1)}`,
    subject: nameOf(x509, subject),
    issuer: issuer ? parsed(x509, issuer.certificate).subjectName : nameOf(x509, subject),
    notBefore,
    notAfter: new Date(
      Math.min(notBefore.getTime() + days * DAY_MS, issuer?.certificate.notAfter.getTime() ?? Infinity),
    ),
    publicKey: own.publicKey,
    signingKey: issuers.privateKey,
    signingAlgorithm: ES256,
    extensions: [
      ...extensionsOf(x509),
      await x509.SubjectKeyIdentifierExtension.create(own.publicKey),
      await x509.AuthorityKeyIdentifierExtension.create(issuers.publicKey),
      new x509.IssuerAlternativeNameExtension([{ type: 'url', value: contact }]),
      ...(crlUrl ? [new x509.CRLDistributionPointsExtension([crlUrl])] : []),
      ...dnsNamesOf(x509, subject),
    ],
  });
  return { certificate: readCertificate(Buffer.from(made.rawData), 'the new certificate'), key };
}

export function createRoot(subject: Subject, addresses: AuthorityAddresses): Promise<Certified> {
  return certify(subject, ROOT_DAYS, addresses, (x509) => [
    new x509.BasicConstraintsExtension(true, 0, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
  ]);
}

/** A document signer or a reader, for as long as the standard allows. */
export function createLeaf(
  role: Role,
  subject: Subject,
  root: Certified,
  addresses: AuthorityAddresses,
): Promise<Certified> {
  const extensionsOf = (x509: typeof X509): X509.Extension[] => [
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
    new x509.ExtendedKeyUsageExtension([USAGES[role]], true),
  ];
  return certify(subject, MAX_LIFE_DAYS[role], addresses, extensionsOf, root);
}

export interface Revocation {
  /** In hex. */
  serialNumber: string;
  revokedAt: string;
}

/** In DER. */
export async function createCrl(
  root: Certified,
  revoked: readonly Revocation[],
  number: number,
  days: number,
): Promise<Buffer> {
  const x509 = await library();
  const { privateKey, publicKey } = await webKeys(root.key);
  const crl = await x509.X509CrlGenerator.create({
    issuer: parsed(x509, root.certificate).subjectName,
    thisUpdate: new Date(),
    nextUpdate: new Date(Date.now() + days * DAY_MS),
    entries: revoked.map(({ serialNumber, revokedAt }) => ({
      serialNumber,
      revocationDate: new Date(revokedAt),
      // Without any extension the library writes an empty list of them, which RFC 5280 forbids.
      invalidity: new Date(revokedAt),
    })),
    extensions: [
      await x509.AuthorityKeyIdentifierExtension.create(publicKey),
      new x509.Extension(CRL_NUMBER, false, new Integer({ value: number }).toBER()),
    ],
    signingKey: privateKey,
    signingAlgorithm: ES256,
  });
  return Buffer.from(crl.rawData);
}

/** A PKCS#10 request in PEM. */
export async function createRequest(role: Role, subject: Subject, key: KeyObject): Promise<string> {
  const x509 = await library();
  const request = await x509.Pkcs10CertificateRequestGenerator.create({
    name: nameOf(x509, subject),
    keys: await webKeys(key),
    signingAlgorithm: ES256,
    extensions: [
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([USAGES[role]], true),
      ...dnsNamesOf(x509, subject),
    ],
  });
  return `${request.toString('pem')}\n`;
}
