import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { type IssuerClient, issuerClient, verifyClaimsRequest } from '@svc-trust/client';
import { randomToken } from '@svc-trust/crypto';
import { LEAVES, PkiFolder, ROOTS } from '@svc-trust/pki';
import {
  launchIdentityProvider,
  launchService,
  localUrl,
  LOOPBACK,
  proxyTls,
  type StoresOptions,
  type StoreUrls,
  writeJsonFile,
} from '@svc-trust/stack';
import { claimsOf, TYPES } from './types';

export const ATTESTER = 'wallet-provider';

// FAPI 2.0 allows no others with TLS 1.2. In production this is the ingress's part.
const CIPHERS =
  'ECDHE-ECDSA-AES128-GCM-SHA256:ECDHE-ECDSA-AES256-GCM-SHA384:TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384';

export interface IssuerUnderTest {
  url: string;
  client: IssuerClient;
  pki: PkiFolder;
}

/** An issuer under the profile haip, with a certificate and no DID, behind TLS. */
export async function startIssuer(
  { directory, ports, supervisor }: StoresOptions,
  stores: StoreUrls,
): Promise<IssuerUnderTest> {
  const [folder, secret] = [join(directory, 'data', 'issuer'), randomBytes(32).toString('base64')];
  // The business system, and the host of the CRL.
  const server = createServer((req, res) => {
    if (req.method === 'GET') res.end(readFileSync(join(folder, `${ROOTS.signer}.crl`)));
    else
      void text(req).then((body) => {
        const { type } = verifyClaimsRequest(body, req.headers, secret);
        res.end(JSON.stringify({ credential_subject_data: claimsOf(type) }));
      });
  });
  await once(server.listen(0, LOOPBACK).unref(), 'listening');
  const ownUrl = localUrl((server.address() as AddressInfo).port);
  const pki = await PkiFolder.create(folder, {
    organisation: 'SVC Trust',
    country: 'ZZ',
    dnsNames: ['localhost'],
    crlBaseUrl: ownUrl,
  });
  await pki.issue('signer', ATTESTER);
  const [port, apiKey] = [await ports.take('issuer'), randomToken()];
  const { url } = await proxyTls(port, {
    cert: readFileSync(pki.pathOf(LEAVES.reader, 'pem')),
    key: readFileSync(pki.pathOf(LEAVES.reader, 'key')),
    ciphers: CIPHERS,
  });
  const { signIn } = await launchIdentityProvider(supervisor, await ports.take('identity-provider'), {
    issuerUrl: url,
  });
  const [metadata, attesters] = [join(folder, 'metadata.json'), join(folder, 'attesters.json')];
  writeJsonFile(metadata, {
    batch_credential_issuance: { batch_size: 10 },
    credential_configurations_supported: TYPES,
  });
  writeJsonFile(attesters, { certificates: [pki.pathOf(ROOTS.signer, 'pem')] });
  await launchService(supervisor, {
    service: 'issuer',
    port,
    operationsPort: await ports.take('issuer-operations'),
    env: {
      ...stores,
      ...signIn,
      STORE_NAMESPACE: 'conformance',
      DATA_ENCRYPTION_KEYS: randomToken(),
      ALLOW_INSECURE_LOOPBACK: 'true',
      RATE_LIMIT_PER_MINUTE: '0',
      MANAGEMENT_AUTH: 'api-key',
      MANAGEMENT_API_KEYS: apiKey,
      EXTERNAL_URL: url,
      ISSUER_PROFILE: 'haip',
      X509_CERTIFICATE_CHAIN_FILE: pki.pathOf(LEAVES.signer, 'pem'),
      X509_SIGNING_KEY_FILE: pki.pathOf(LEAVES.signer, 'key'),
      METADATA_CONFIG_FILE: metadata,
      WALLET_ATTESTERS_FILE: attesters,
      KEY_ATTESTERS_FILE: attesters,
      CLAIMS_CALLBACK_URL: `${ownUrl}/claims`,
      CLAIMS_CALLBACK_SECRET: secret,
    },
  });
  return { url, client: issuerClient({ url: localUrl(port), apiKey }), pki };
}
