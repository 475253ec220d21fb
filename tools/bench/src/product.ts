import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { runCommand } from '@svc-trust/bootstrap';
import {
  type Identity,
  issuerSettings,
  onboard,
  trustListSettings,
  verifierSettings,
} from '@svc-trust/client';
import { randomToken } from '@svc-trust/crypto';
import {
  DEMO_METADATA,
  launchIdentityProvider,
  launchService,
  localUrl,
  LOOPBACK,
  type ServiceName,
  CORE_SERVICES,
  startStores,
  type StoresOptions,
  type StoreUrls,
} from '@svc-trust/stack';
import { type Db, MongoClient } from 'mongodb';

export const NAMESPACE = 'bench';

export interface Product {
  stores: StoreUrls;
  mongo: MongoClient;
  urls: Record<ServiceName, string>;
  apiKey: string;
  /** What a business system sends to a management API. */
  headers: Record<string, string>;
  issuer: Identity;
  /** Gets the body of each webhook. */
  onWebhook?: (body: string) => void;
  settle(): Promise<void>;
  /** Starts both verifier services once more, on a database of their own. */
  addVerifier(name: string): Promise<{ managementUrl: string; processes: string[]; database: Db }>;
  /** Starts one more issuer, with these settings in place of a DID. Returns its URL. */
  addIssuer(name: string, settings: Record<string, string>): Promise<string>;
}

/** The services as the images hold them, with the chart's settings, except that loopback needs no TLS. */
export async function startProduct(options: StoresOptions, nodeFlags: string[]): Promise<Product> {
  const { directory, ports, supervisor } = options;
  const stores = await startStores(options);
  const [apiKey, operatorToken] = [randomToken(), randomToken()];
  const shared = {
    ...stores,
    ...DEMO_METADATA,
    NODE_ENV: 'production',
    STORE_NAMESPACE: NAMESPACE,
    DATA_ENCRYPTION_KEYS: randomToken(),
    MANAGEMENT_AUTH: 'api-key',
    MANAGEMENT_API_KEYS: apiKey,
    OPERATOR_TOKEN: operatorToken,
    TRUST_PROXY: '1',
    ALLOW_INSECURE_LOOPBACK: 'true',
  };
  const urls = {} as Product['urls'];
  for (const service of CORE_SERVICES) urls[service] = localUrl(await ports.take(service));
  const launch = async (
    service: ServiceName,
    own: Record<string, string>,
    name: string = service,
    url = urls[service],
  ): Promise<void> => {
    const folder = join(directory, 'programs', service);
    await runCommand(process.execPath, [
      'tools/bootstrap/bundle-standalone.js',
      `services/${service}/src/main.ts`,
      folder,
    ]);
    await launchService(supervisor, {
      service,
      name,
      program: [...nodeFlags, join(folder, 'main.mjs')],
      port: Number(new URL(url).port),
      operationsPort: await ports.take(`${name}-operations`),
      env: { ...shared, ...own },
    });
  };

  const registryUrl = urls['registry-authoring'];
  await launch('registry-authoring', { EXTERNAL_URL: registryUrl });
  const register = (name: string): Promise<Identity> =>
    onboard({ registryUrl, operatorToken, name, contactEmail: 'bench@example.org' });
  const issuer = await register('Issuer');
  const verifier = verifierSettings(await register('Verifier'), urls['verifier-oid4vp']);
  const mongo = new MongoClient(stores.MONGODB_URL);
  const product: Product = {
    stores,
    mongo,
    urls,
    issuer,
    apiKey,
    headers: { authorization: `Bearer ${apiKey}` },
    settle: settler(mongo, () => received),
    addVerifier: async (name) => {
      const [management, wallet] = [`verifier-management-${name}`, `verifier-oid4vp-${name}`];
      const [managementUrl, walletUrl] = [
        localUrl(await ports.take(management)),
        localUrl(await ports.take(wallet)),
      ];
      const own = { EXTERNAL_URL: walletUrl, MONGODB_DATABASE: `${NAMESPACE}-verifier-${name}` };
      await launch('verifier-management', { ...verifier.management, ...own }, management, managementUrl);
      await launch('verifier-oid4vp', { ...verifier.wallet, ...own }, wallet, walletUrl);
      return { managementUrl, processes: [management, wallet], database: mongo.db(own.MONGODB_DATABASE) };
    },
    addIssuer: async (name, settings) => {
      const url = localUrl(await ports.take(name));
      await launch(
        'issuer',
        { ...settings, EXTERNAL_URL: url, MONGODB_DATABASE: `${NAMESPACE}-${name}` },
        name,
        url,
      );
      return url;
    },
  };

  let received = 0;
  const receiver = createServer((req, res) => {
    void text(req).then((body) => {
      received++;
      product.onWebhook?.(body);
      res.end();
    });
  });
  await once(receiver.listen(0, LOOPBACK).unref(), 'listening');
  await launch('issuer', issuerSettings(issuer, registryUrl, urls.issuer));
  await launch('trust-list', trustListSettings(await register('Anchor'), registryUrl));
  await launch('verifier-management', verifier.management);
  await launch('verifier-oid4vp', verifier.wallet);
  await launch('webhook-dispatcher', {
    WEBHOOK_CALLBACK_URI: `http://${LOOPBACK}:${(receiver.address() as AddressInfo).port}`,
    WEBHOOK_SECRET: Buffer.from(randomToken()).toString('base64'),
  });
  await launch('partner-portal', {
    ...(
      await launchIdentityProvider(supervisor, await ports.take('identity-provider'), {
        portalUrl: urls['partner-portal'],
      })
    ).portal,
    EXTERNAL_URL: urls['partner-portal'],
    REGISTRY_URL: registryUrl,
    TRUST_LIST_URL: urls['trust-list'],
    RATE_LIMIT_PER_MINUTE: '1000000',
  });
  return product;
}

function settler(mongo: MongoClient, received: () => number): () => Promise<void> {
  const deliveries = mongo.db(`${NAMESPACE}-webhooks`).collection('webhook_deliveries');
  return async () => {
    for (let before = -1; before !== received() || (await deliveries.findOne({ state: 'pending' }));) {
      before = received();
      await sleep(250);
    }
  };
}
