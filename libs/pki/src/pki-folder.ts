import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Certificate,
  certificateName,
  type CertifiedSigner,
  createKeySigner,
  isIssuedBy,
  parseCertificates,
  parsePrivateKey,
  toKeyPem,
  toPem,
} from '@svc-trust/crypto';
import { decodeText, FormatError, messageOf, parseJson } from '@svc-trust/encoding';
import * as z from 'zod';
import {
  type AuthorityAddresses,
  type Certified,
  createCrl,
  createLeaf,
  createRoot,
  type Role,
} from './authority';

/** Two roots, so that trusting the issuers' never means trusting a verifier. */
export const ROOTS: Record<Role, string> = { signer: 'issuer-ca', reader: 'verifier-ca' };
export const LEAVES: Record<Role, string> = { signer: 'document-signer', reader: 'reader' };
const ROLES = ['signer', 'reader'] as const;
const TITLES = { signer: ['Issuer CA', 'Document Signer'], reader: ['Verifier CA', 'Reader'] } as const;

export const DEFAULT_CRL_DAYS = 30;
const RECORD = 'pki.json';

const record = z.object({
  formatVersion: z.literal(1),
  organisation: z.string(),
  country: z.string(),
  dnsNames: z.array(z.string()),
  /** The CRLs are to be served under it. */
  crlBaseUrl: z.string().optional(),
  crlNumber: z.int(),
  revoked: z.array(z.object({ role: z.enum(ROLES), serialNumber: z.string(), revokedAt: z.string() })),
});
type PkiRecord = z.output<typeof record>;

export type PkiOptions = Pick<PkiRecord, 'organisation' | 'country' | 'dnsNames' | 'crlBaseUrl'>;

/** A test PKI in a folder. Each name has a .pem and a .key, and each root a .crl. */
export class PkiFolder {
  private constructor(
    readonly directory: string,
    private readonly record: PkiRecord,
  ) {}

  static existsIn = (directory: string): boolean => existsSync(join(directory, RECORD));

  static async create(directory: string, options: PkiOptions): Promise<PkiFolder> {
    mkdirSync(directory, { recursive: true });
    if (readdirSync(directory).length > 0)
      throw new FormatError(`${directory} is not empty, and no key is overwritten; name another folder`);
    const folder = new PkiFolder(directory, { formatVersion: 1, ...options, crlNumber: 0, revoked: [] });
    for (const role of ROLES) {
      const { organisation, country } = options;
      folder.write(
        ROOTS[role],
        await createRoot({ organisation, country, name: `Test ${TITLES[role][0]}` }, folder.addresses(role)),
      );
      await folder.issue(role, LEAVES[role]);
    }
    await folder.publishCrls(DEFAULT_CRL_DAYS);
    return folder;
  }

  static open(directory: string): PkiFolder {
    if (!PkiFolder.existsIn(directory))
      throw new FormatError(`${directory} has no ${RECORD}; make it with \`svc-trust pki init\``);
    return new PkiFolder(
      directory,
      read(join(directory, RECORD), (text) => record.parse(parseJson(text, 'it'))),
    );
  }

  pathOf = (name: string, extension: 'pem' | 'key' | 'crl'): string =>
    join(this.directory, `${name}.${extension}`);

  certified(name: string): Certified {
    return {
      certificate: read(this.pathOf(name, 'pem'), parseCertificates)[0],
      key: read(this.pathOf(name, 'key'), parsePrivateKey),
    };
  }

  signer(name: string): CertifiedSigner {
    const { certificate, key } = this.certified(name);
    return { chain: [certificate], signer: createKeySigner(key) };
  }

  /** A new key and its certificate. It replaces the files of that name. */
  async issue(role: Role, name: string, dnsNames = this.record.dnsNames): Promise<Certificate> {
    const { organisation, country } = this.record;
    const subject = {
      organisation,
      country,
      dnsNames,
      name: name === LEAVES[role] ? `Test ${TITLES[role][1]}` : name,
    };
    const leaf = await createLeaf(role, subject, this.certified(ROOTS[role]), this.addresses(role));
    this.write(name, leaf);
    return leaf.certificate;
  }

  /** Signs both CRLs anew, with all that was ever revoked here. */
  async publishCrls(days: number, revoking: readonly Certificate[] = []): Promise<void> {
    const { record } = this;
    for (const certificate of revoking) {
      const role = ROLES.find(
        (one) => !certificate.isCa && isIssuedBy(certificate, this.certified(ROOTS[one]).certificate),
      );
      if (!role)
        throw new FormatError(
          `${certificateName(certificate)} is no signer or reader of the roots in ${this.directory}`,
        );
      const serialNumber = certificate.x509.serialNumber.toLowerCase();
      if (!record.revoked.some((earlier) => earlier.serialNumber === serialNumber))
        record.revoked.push({ role, serialNumber, revokedAt: new Date().toISOString() });
    }
    record.crlNumber++;
    writeFileSync(join(this.directory, RECORD), `${JSON.stringify(record, undefined, 2)}\n`);
    for (const role of ROLES) {
      const revoked = record.revoked.filter((entry) => entry.role === role);
      writeFileSync(
        this.pathOf(ROOTS[role], 'crl'),
        await createCrl(this.certified(ROOTS[role]), revoked, record.crlNumber, days),
      );
    }
  }

  private addresses(role: Role): AuthorityAddresses {
    const { crlBaseUrl: base, dnsNames } = this.record;
    return {
      contact: base ?? `https://${dnsNames[0] ?? 'localhost'}`,
      crlUrl: base && `${base}/${ROOTS[role]}.crl`,
    };
  }

  private write(name: string, { certificate, key }: Certified): void {
    writeFileSync(this.pathOf(name, 'key'), toKeyPem(key), { mode: 0o600 });
    writeFileSync(this.pathOf(name, 'pem'), toPem([certificate]));
  }
}

function read<Value>(path: string, parse: (text: string) => Value): Value {
  try {
    return parse(decodeText(readFileSync(path), 'it'));
  } catch (error) {
    throw new FormatError(`${path}: ${messageOf(error)}`);
  }
}
