import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type VerifierClient, verifierClient } from '@svc-trust/client';
import { randomToken } from '@svc-trust/crypto';
import { LEAVES, PkiFolder } from '@svc-trust/pki';
import { launchService, localUrl, proxyTls, type StoresOptions, type StoreUrls } from '@svc-trust/stack';

export const HOST = 'localhost';

export interface VerifierUnderTest {
  client: VerifierClient;
  pki: PkiFolder;
}

/** Both verifier services with a certificate and no DID, behind TLS, which the suite insists on. */
export async function startVerifier(options: StoresOptions, stores: StoreUrls): Promise<VerifierUnderTest> {
  const { directory, ports, supervisor } = options;
  const pki = await PkiFolder.create(join(directory, 'data', 'pki'), {
    organisation: 'SVC Trust',
    country: 'ZZ',
    dnsNames: [HOST],
  });
  const [certFile, keyFile] = [pki.pathOf(LEAVES.reader, 'pem'), pki.pathOf(LEAVES.reader, 'key')];
  const [walletPort, managementPort] = [
    await ports.take('verifier-oid4vp'),
    await ports.take('verifier-management'),
  ];
  const proxy = await proxyTls(walletPort, {
    cert: readFileSync(certFile, 'utf8'),
    key: readFileSync(keyFile, 'utf8'),
  });
  const apiKey = randomToken();
  const shared = {
    ...stores,
    STORE_NAMESPACE: 'conformance',
    DATA_ENCRYPTION_KEYS: randomToken(),
    EXTERNAL_URL: proxy.url,
    X509_CERTIFICATE_CHAIN_FILE: certFile,
    ALLOW_INSECURE_LOOPBACK: 'true',
  };
  for (const [service, port, own] of [
    ['verifier-oid4vp', walletPort, { X509_SIGNING_KEY_FILE: keyFile, TRUST_PROXY: '1' }],
    ['verifier-management', managementPort, { MANAGEMENT_AUTH: 'api-key', MANAGEMENT_API_KEYS: apiKey }],
  ] as const) {
    const operationsPort = await ports.take(`${service}-operations`);
    await launchService(supervisor, { service, port, operationsPort, env: { ...shared, ...own } });
  }
  const client = verifierClient({ url: localUrl(managementPort), apiKey });
  return { client, pki };
}
