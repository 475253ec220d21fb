// What a platform team has before `helm install`. A second run keeps it.
import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { StoreUrls } from '@svc-trust/stack';
import type { Namespace } from './namespace';
import { inTemporaryFolder, run } from './run';

const KEYS = [
  'DATA_ENCRYPTION_KEYS',
  'MANAGEMENT_API_KEYS',
  'TRUST_LIST_API_KEYS',
  'OPERATOR_TOKEN',
  'OIDC_CLIENT_SECRET',
  'SIGN_IN_SUBJECT_KEY',
];

/** A self-signed one, which is also the CA of the ConfigMap `ca`. */
export async function provideCertificate(namespace: Namespace, domain: string): Promise<void> {
  if (await namespace.has('secret', 'svc-trust-tls')) return;
  await inTemporaryFolder(async (folder) => {
    const [key, cert] = [join(folder, 'key'), join(folder, 'cert')];
    const request = `req -x509 -newkey rsa:2048 -nodes -days 365 -subj /CN=evaluation -addext subjectAltName=DNS:*.${domain}`;
    await run('openssl', [...request.split(' '), '-keyout', key, '-out', cert]);
    await namespace.apply('ConfigMap', 'ca', { data: { 'ca.crt': await readFile(cert, 'utf8') } });
    await namespace.kubectl(['create', 'secret', 'tls', 'svc-trust-tls', `--key=${key}`, `--cert=${cert}`]);
  });
}

export async function provideSecret(namespace: Namespace, stores: StoreUrls): Promise<void> {
  if (await namespace.has('secret', 'svc-trust')) {
    await namespace.kubectl([
      'patch',
      'secret',
      'svc-trust',
      `--patch=${JSON.stringify({ stringData: stores })}`,
    ]);
    return;
  }
  const keys = Object.fromEntries(KEYS.map((name) => [name, randomBytes(32).toString('base64')]));
  await namespace.apply('Secret', 'svc-trust', { stringData: { ...stores, ...keys } });
}
