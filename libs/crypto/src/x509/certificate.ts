import { type KeyObject, X509Certificate } from 'node:crypto';
import { FormatError, isArray, quote, showBytes, unquote } from '@svc-trust/encoding';
import { LRUCache } from 'lru-cache';
import * as pkijs from 'pkijs';
import { sha256 } from '../secrets';
import { type Extensions, readExtensions } from './extensions';
import { signatureAlgorithmOf } from './signatures';

export const MAX_CERTIFICATE_BYTES = 16 * 1024;
export const MAX_CHAIN_LENGTH = 5;

export interface Certificate extends Extensions {
  readonly der: Buffer;
  /** SHA-256 in base64url, as in an `x509_hash` client id. */
  readonly hash: string;
  /** In the certificate's own order, such as "C=DE, CN=Signer". */
  readonly subject: string;
  readonly issuer: string;
  readonly country: string | undefined;
  readonly state: string | undefined;
  readonly organisation: string | undefined;
  readonly serialNumber: bigint;
  readonly notBefore: Date;
  readonly notAfter: Date;
  readonly publicKey: KeyObject;
  /** The OID. */
  readonly signatureAlgorithm: string;
  readonly x509: X509Certificate;
}

// Parsing takes longer than all else in a verification, and the same few certificates come again and again.
const parsed = new LRUCache<string, Certificate>({ max: 500 });

export function readCertificate(der: Buffer, what: string): Certificate {
  if (der.length > MAX_CERTIFICATE_BYTES)
    throw new FormatError(`${what} exceeds the limit of ${showBytes(MAX_CERTIFICATE_BYTES)}`);
  const hash = sha256(der);
  let certificate = parsed.get(hash);
  try {
    certificate ??= parse(der, hash);
  } catch (error) {
    const cause = error instanceof FormatError ? `: ${error.message}` : '';
    throw new FormatError(`${what} is not a sound X.509 certificate${cause}`);
  }
  parsed.set(hash, certificate);
  return certificate;
}

function parse(bytes: Buffer, hash: string): Certificate {
  const x509 = new X509Certificate(bytes);
  const { raw: der, publicKey } = x509;
  if (!der.equals(bytes)) throw new FormatError('it is not exactly one certificate in DER');
  const structure = toPkijs({ der });
  const attribute = (oid: string): string | undefined =>
    structure.subject.typesAndValues.find(({ type }) => type === oid)?.value.valueBlock.value;
  return {
    ...readExtensions(structure.extensions ?? []),
    der,
    hash,
    subject: oneLine(x509.subject),
    issuer: oneLine(x509.issuer),
    country: attribute('2.5.4.6'),
    state: attribute('2.5.4.8'),
    organisation: attribute('2.5.4.10'),
    serialNumber: structure.serialNumber.toBigInt(),
    notBefore: structure.notBefore.value,
    notAfter: structure.notAfter.value,
    publicKey,
    signatureAlgorithm: signatureAlgorithmOf(structure.signatureAlgorithm),
    x509,
  };
}

/** Node gives undefined for an empty name. */
const oneLine = (name: string | undefined): string => name?.replaceAll('\n', ', ') ?? '';

/** It is not kept, because it takes some hundred times the certificate's size. */
export const toPkijs = ({ der }: { der: Buffer }): pkijs.Certificate =>
  pkijs.Certificate.fromBER(new Uint8Array(der));

export function readChain(
  items: readonly unknown[],
  what: string,
  derOf: (item: unknown, what: string) => Buffer,
): Certificate[] {
  if (items.length > MAX_CHAIN_LENGTH)
    throw new FormatError(`${what} exceeds the limit of ${MAX_CHAIN_LENGTH} certificates`);
  return items.map((item, index) => readCertificate(derOf(item, `${what}[${index}]`), `${what}[${index}]`));
}

function decodeBase64(text: unknown, what: string): Buffer {
  if (typeof text === 'string') return Buffer.from(text, 'base64');
  throw new FormatError(`${what} must be a certificate in base64`);
}

export const readBase64Certificate = (text: unknown, what: string): Certificate =>
  readCertificate(decodeBase64(text, what), what);

/** The `x5c` of a JWS header: leaf first, and empty if there is none. */
export function readX5c(x5c: unknown = []): Certificate[] {
  if (!isArray(x5c)) throw new FormatError('x5c must be an array of certificates');
  return readChain(x5c, 'x5c', decodeBase64);
}

export const toX5c = (chain: readonly Certificate[]): string[] =>
  chain.map(({ der }) => der.toString('base64'));

export const toPem = (chain: readonly Certificate[]): string =>
  chain.map(({ x509 }) => x509.toString()).join('');

/** Reads certificates as people paste them: PEM in any layout, or one in bare base64. */
export function parseCertificates(input: string): [Certificate, ...Certificate[]] {
  const text = unquote(input).replace(/\\[nr]/g, '\n');
  if (text.includes('PRIVATE KEY-----'))
    throw new FormatError('it holds a private key; give only certificates');
  const blocks = text.split('-----BEGIN CERTIFICATE-----').slice(1);
  const [first, ...others] = blocks.map((block, index) => {
    const what = blocks.length === 1 ? 'it' : `certificate ${index + 1}`;
    const end = block.indexOf('-----END CERTIFICATE-----');
    if (end < 0) throw new FormatError(`${what} is cut short: it has no END CERTIFICATE line`);
    return readBase64Certificate(block.slice(0, end), what);
  });
  if (first) return [first, ...others];
  if (/^MI[\w+/=\s-]+$/.test(text)) return [readBase64Certificate(text, 'it')];
  const label = /-----BEGIN ([A-Z0-9 ]+)-----/.exec(text)?.[1];
  throw new FormatError(`expected a PEM block "CERTIFICATE"${label ? `, found ${quote(label)}` : ''}`);
}

/** By name, key identifier, key usage and signature. */
export const isIssuedBy = ({ x509 }: Certificate, issuer: Certificate): boolean =>
  x509.checkIssued(issuer.x509) && x509.verify(issuer.publicKey);

export const isSelfSigned = ({ subject, issuer, x509, publicKey }: Certificate): boolean =>
  subject === issuer && x509.verify(publicKey);
