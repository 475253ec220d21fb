import { existsSync, writeFileSync } from 'node:fs';
import { domainToASCII } from 'node:url';
import { generatePrivateKey, isoSeconds, parseCertificates, toKeyPem } from '@svc-trust/crypto';
import { FormatError, quote } from '@svc-trust/encoding';
import { createRequest, DEFAULT_CRL_DAYS, LEAVES, PkiFolder, ROOTS, type Role } from '@svc-trust/pki';
import { parse } from '@svc-trust/settings';
import { Argument, Command, Option } from 'commander';
import { examples, jsonOption, note, parsedBy, readFile, repeated, reporting } from '../terminal';

interface Options {
  dir: string;
  name: string;
  organisation: string;
  country: string;
  dnsName?: string[];
  crlBaseUrl?: string;
  revoke?: string[];
  days: number;
  key: string;
  out: string;
}

/** What was written, by path. */
type Written = Record<string, string>;

const describe = (written: Written): string =>
  Object.entries(written)
    .map(([path, what]) => `${path}: ${what}`)
    .join('\n');

function dnsName(text: string): string {
  const name = domainToASCII(text.trim());
  if (/^[a-z0-9-]+(\.[a-z0-9-]+)*$/.test(name)) return name;
  throw new FormatError(`${quote(text)} is not a host name; leave out the scheme, the port and the path`);
}

const country = (text: string): string =>
  parse.matching(/^[A-Z]{2}$/, 'two letters, such as DE')(text.toUpperCase());
const fileName = parse.matching(/^\w[\w-]{0,63}$/, 'up to 64 letters, digits, "-" and "_"');
const nameText = parse.matching(/^\S.{0,63}$/u, '1 to 64 characters');

const repeatable = (flags: string, help: string, read: (text: string) => string): Option =>
  new Option(flags, `${help}; it can be repeated`).argParser(repeated(read));

const roleArgument = (): Argument =>
  new Argument('<role>', 'signer for an issuer, reader for a verifier').choices(['signer', 'reader']);
const directoryOption = (): Option =>
  new Option('--dir <folder>', 'the folder of the test PKI').default('pki');
const dnsOption = (): Option =>
  repeatable('--dns-name <host>', 'the host at which wallets reach the service', dnsName);
const countryOption = (): Option =>
  new Option('--country <code>', 'two letters').argParser(parsedBy(country));
const organisationOption = (): Option =>
  new Option('--organisation <name>', 'whose it is').argParser(parsedBy(nameText));

async function init({
  dir,
  organisation,
  country,
  dnsName: dnsNames = ['localhost'],
  crlBaseUrl,
}: Options): Promise<Written> {
  const { pathOf } = await PkiFolder.create(dir, { organisation, country, dnsNames, crlBaseUrl });
  if (!crlBaseUrl)
    note(
      'Without --crl-base-url the certificates name no CRL, so they cannot be revoked, and iso_profile refuses them.',
    );
  return {
    [pathOf(ROOTS.signer, 'pem')]: 'the root that a verification trusts',
    [pathOf(LEAVES.signer, 'pem')]: "the issuer's X509_CERTIFICATE_CHAIN_FILE",
    [pathOf(LEAVES.signer, 'key')]: "the issuer's X509_SIGNING_KEY_FILE",
    [pathOf(ROOTS.reader, 'pem')]: 'the root that a wallet trusts',
    [pathOf(LEAVES.reader, 'pem')]: "the verifier's X509_CERTIFICATE_CHAIN_FILE",
    [pathOf(LEAVES.reader, 'key')]: "the verifier's X509_SIGNING_KEY_FILE",
    ...crlsOf(pathOf, DEFAULT_CRL_DAYS),
  };
}

const crlsOf = (pathOf: PkiFolder['pathOf'], days: number): Written =>
  Object.fromEntries(
    Object.values(ROOTS).map((root) => [pathOf(root, 'crl'), `its root's CRL, for ${days} days`]),
  );

async function issue(role: Role, { dir, name, dnsName: dnsNames }: Options): Promise<Written> {
  const folder = PkiFolder.open(dir);
  const [certificate, key] = [folder.pathOf(name, 'pem'), folder.pathOf(name, 'key')];
  if (existsSync(certificate) || existsSync(key))
    throw new FormatError(`${key} or its certificate exists; choose another --name`);
  const { notAfter } = await folder.issue(role, name, dnsNames);
  return { [certificate]: `valid until ${isoSeconds(notAfter)}`, [key]: 'its private key' };
}

async function crl({ dir, revoke = [], days }: Options): Promise<Written> {
  const folder = PkiFolder.open(dir);
  await folder.publishCrls(
    days,
    revoke.map((path) => readFile(path, parseCertificates)[0]),
  );
  return crlsOf(folder.pathOf, days);
}

async function request(
  role: Role,
  { key: keyPath, out, dnsName: dnsNames, ...subject }: Options,
): Promise<Written> {
  if (existsSync(out)) throw new FormatError(`${out} exists; name another file with --out`);
  const isNew = !existsSync(keyPath);
  const key = isNew ? generatePrivateKey('ES256') : readFile(keyPath, parse.signingKey);
  if (isNew) writeFileSync(keyPath, toKeyPem(key), { mode: 0o600 });
  writeFileSync(out, await createRequest(role, { ...subject, dnsNames }, key));
  return {
    [out]: 'send it to your authority',
    ...(isNew && { [keyPath]: 'the new private key; keep it secret' }),
  };
}

export function pkiCommand(): Command {
  const pki = new Command('pki').description(
    'make test certificates by ISO 18013-5, or a request for a real one',
  );
  const subcommand = (name: string, description: string, example: string): Command =>
    pki
      .command(name)
      .description(description)
      .addOption(jsonOption())
      .addHelpText('after', examples(`svc-trust pki ${name} ${example}`));

  subcommand(
    'init',
    'make two test roots, a document signer, a reader and the CRLs',
    '--dns-name verifier.example.org --crl-base-url http://pki.example.org',
  )
    .addOption(directoryOption())
    .addOption(organisationOption().default('Test'))
    .addOption(countryOption().default('ZZ'))
    .addOption(dnsOption())
    .option('--crl-base-url <url>', 'where you will serve the two .crl files', parsedBy(parse.baseUrl))
    .action(reporting(init, describe));
  subcommand(
    'issue',
    'make a further signer or reader under the test roots',
    'reader --name shop --dns-name shop.example.org',
  )
    .addArgument(roleArgument())
    .addOption(directoryOption())
    .requiredOption('--name <name>', 'that of its files', parsedBy(fileName))
    .addOption(dnsOption())
    .action(reporting(issue, describe));
  subcommand('crl', 'sign the CRLs anew, with all that was ever revoked', '--revoke pki/document-signer.pem')
    .addOption(directoryOption())
    .addOption(repeatable('--revoke <file>', 'a certificate to revoke', parse.text))
    .option('--days <days>', 'until the next update', parsedBy(parse.integer(1, 3650)), DEFAULT_CRL_DAYS)
    .action(reporting(crl, describe));
  subcommand(
    'request',
    'make a certificate request (PKCS#10) for a real authority',
    'reader --name "Example Shop" --organisation Example --country DE --dns-name shop.example.org',
  )
    .addArgument(roleArgument())
    .requiredOption('--name <name>', 'the common name', parsedBy(nameText))
    .addOption(organisationOption().makeOptionMandatory())
    .addOption(countryOption().makeOptionMandatory())
    .addOption(dnsOption())
    .option('--key <file>', 'the P-256 private key; it is made if the file does not exist', 'x509.key')
    .option('--out <file>', 'where the request goes', 'x509.csr')
    .action(reporting(request, describe));
  return pki.addHelpText('after', examples('svc-trust pki init', 'svc-trust pki request --help'));
}
