import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { toPem } from '@svc-trust/crypto';
import { LEAVES, PkiFolder, ROOTS } from '@svc-trust/pki';
import { isGiven } from './services/environment';

const RENEW_WITHIN_MS = 60 * 86_400_000;

/** The certificate under which the test wallet attests itself. */
export const WALLET_PROVIDER = 'wallet-provider';

export const PKI_FOLDERS = { local: 'pki', public: 'public-pki' };

/** The stack's test PKI. A stack that has none gains it, and a certificate near its end is renewed. */
export async function provideCertificates(home: string, publicUrl: string | undefined): Promise<PkiFolder> {
  const host = publicUrl && new URL(publicUrl).hostname;
  // A public stack has identities of its own.
  const directory = host ? join(home, PKI_FOLDERS.public, host) : join(home, PKI_FOLDERS.local);
  if (!PkiFolder.existsIn(directory)) {
    // Made aside, so that an interrupted start leaves no half of it.
    const unfinished = `${directory}.new`;
    rmSync(unfinished, { recursive: true, force: true });
    await PkiFolder.create(unfinished, {
      organisation: 'SVC Trust Demo',
      country: 'ZZ',
      dnsNames: [host ?? 'localhost'],
    });
    renameSync(unfinished, directory);
  }
  const folder = PkiFolder.open(directory);
  for (const [role, name] of [
    ['signer', LEAVES.signer],
    ['reader', LEAVES.reader],
    ['signer', WALLET_PROVIDER],
  ] as const) {
    const end = existsSync(folder.pathOf(name, 'pem'))
      ? folder.certified(name).certificate.notAfter.getTime()
      : 0;
    if (end - Date.now() < RENEW_WITHIN_MS) await folder.issue(role, name);
  }
  return folder;
}

/** Nothing if the user has given a certificate of their own, such as one that a real wallet trusts. */
export function readerSettings({ pathOf }: PkiFolder): Record<string, string> {
  if (isGiven('X509_CERTIFICATE_CHAIN')) return {};
  return {
    X509_CERTIFICATE_CHAIN_FILE: pathOf(LEAVES.reader, 'pem'),
    X509_SIGNING_KEY_FILE: pathOf(LEAVES.reader, 'key'),
  };
}

export function rootsOf(folder: PkiFolder): { issuerCa: string; verifierCa: string } {
  const pemOf = (name: string): string => toPem([folder.certified(name).certificate]);
  return { issuerCa: pemOf(ROOTS.signer), verifierCa: pemOf(ROOTS.reader) };
}
