import { join } from 'node:path';
import { withProgress } from '@svc-trust/bootstrap';
import {
  ApiRefusal,
  issuerSettings,
  onboard,
  operatorClient,
  trustListSettings,
  verifierSettings,
} from '@svc-trust/client';
import { WEBVH } from '@svc-trust/did';
import type { PkiFolder } from '@svc-trust/pki';
import { readerSettings, rootsOf } from '../certificates';
import { DEMO_SHOP, demoSignInConfig, derivedSecret, type ShopClient, shopClient } from '../demo/demo-shop';
import { launchGateway } from '../gateway/launch';
import type { PublicAddress } from '../gateway/public-address';
import { launchIdentityProvider } from '../identity-provider/launch';
import { writeJsonFile } from '../paths';
import type { Ports } from '../ports';
import type { Supervisor } from '../processes/supervisor';
import type { Identities, Installation } from '../state';
import { allOrFirstError } from '../stores/start-stores';
import type { StoreUrls } from '../stores/store';
import { demoIssuerSettings } from './demo-issuer';
import { environmentWith, isGiven } from './environment';
import { launchService, localUrl, type ServiceName, SERVICES } from './launch';

export interface RunningServices {
  urls: Record<ServiceName, string>;
  operationsUrls: Record<ServiceName, string>;
  identities: Identities;
  /** Undefined if the user has given a SIGN_IN_CONFIG_FILE of their own. */
  shop: ShopClient | undefined;
  /** With PUBLIC_URL: the port that serves it. */
  publicPort: number | undefined;
}

// These talk to this machine alone, over http, also where wallets come in by PUBLIC_URL.
const LOCAL_ONLY: ServiceName[] = [
  'webhook-dispatcher',
  'partner-portal',
  'wallet-sign-in',
  'verifier-management',
];

/** Starts the registry, onboards the demo identities there, and starts the other services as them. */
export async function startServices(
  state: Installation,
  stores: StoreUrls,
  ports: Ports,
  supervisor: Supervisor,
  publicAddress: PublicAddress | undefined,
  pki: PkiFolder,
): Promise<RunningServices> {
  const portsBy = async (suffix: string): Promise<Record<ServiceName, number>> => {
    const taken: Partial<Record<ServiceName, number>> = {};
    for (const service of SERVICES) taken[service] = await ports.take(service + suffix);
    return taken as Record<ServiceName, number>;
  };
  const [apiPorts, operationsPorts] = [await portsBy(''), await portsBy('-operations')];
  const urls = urlsOf(apiPorts);
  const publicUrl = publicAddress?.url;
  const publicPort = publicAddress && (await launchGateway(supervisor, ports, publicAddress, apiPorts));
  const externalUrlOf = (service: ServiceName): string => publicUrl ?? urls[service];
  const launch = (service: ServiceName, own: Record<string, string>): Promise<void> =>
    launchService(supervisor, {
      service,
      port: apiPorts[service],
      operationsPort: operationsPorts[service],
      env: environmentWith(
        {
          ...stores,
          STORE_NAMESPACE: state.namespace,
          DATA_ENCRYPTION_KEYS: state.sealingKey,
          MANAGEMENT_AUTH: 'none',
          // The stack makes new demo identities when its registry has lost them.
          REPLACES_IDENTITY: 'any',
          ALLOW_INSECURE_LOOPBACK: String(publicUrl === undefined || LOCAL_ONLY.includes(service)),
          ...own,
        },
        publicUrl,
      ),
    });

  const registryUrl = urls['registry-authoring'];
  await withProgress('Starting the registry', () =>
    launch('registry-authoring', {
      EXTERNAL_URL: externalUrlOf('registry-authoring'),
      OPERATOR_TOKEN: state.operatorToken,
    }),
  );
  const identities =
    (await stillRegistered(state, registryUrl)) ?? (await onboardIdentities(state, registryUrl));
  const [portalUrl, providerPort] = [urls['partner-portal'], await ports.take('identity-provider')];
  const verifier = verifierSettings(identities.verifier, externalUrlOf('verifier-oid4vp'));
  const issuerUrl = externalUrlOf('issuer');
  const trustRegistry = !isGiven('TRUST_REGISTRY_URL') && {
    TRUST_REGISTRY_URL: urls['trust-list'],
    TRUST_ANCHOR_DIDS: identities.anchor.did,
  };
  const shop = isGiven('SIGN_IN_CONFIG_FILE')
    ? undefined
    : shopClient(await ports.take(DEMO_SHOP), derivedSecret(state.sealingKey, DEMO_SHOP));
  const provider = launchIdentityProvider(supervisor, providerPort, { portalUrl, issuerUrl });
  await withProgress('Starting the other services', () =>
    allOrFirstError([
      provider.then((settings) =>
        launch('issuer', {
          ...issuerSettings(identities.issuer, registryUrl, issuerUrl),
          ...demoIssuerSettings(pki, settings, publicUrl !== undefined),
          ...trustRegistry,
        }),
      ),
      launch('trust-list', trustListSettings(identities.anchor, registryUrl)),
      launch('verifier-management', {
        ...verifier.management,
        ...trustRegistry,
        API_EXAMPLE_ISSUER_DID: identities.issuer.did,
      }),
      launch('verifier-oid4vp', { ...verifier.wallet, ...readerSettings(pki) }),
      launch('webhook-dispatcher', {}),
      launch('wallet-sign-in', {
        EXTERNAL_URL: urls['wallet-sign-in'],
        VERIFIER_URL: urls['verifier-management'],
        SIGN_IN_SUBJECT_KEY: derivedSecret(state.sealingKey, 'subjects'),
        ...(shop && { SIGN_IN_CONFIG_FILE: writeSignInConfig(shop, identities, pki) }),
      }),
      provider.then(({ portal }) =>
        launch('partner-portal', {
          ...portal,
          EXTERNAL_URL: portalUrl,
          REGISTRY_URL: registryUrl,
          OPERATOR_TOKEN: state.operatorToken,
          TRUST_LIST_URL: urls['trust-list'],
        }),
      ),
    ]),
  );
  return { urls, operationsUrls: urlsOf(operationsPorts), identities, shop, publicPort };
}

function writeSignInConfig(shop: ShopClient, { issuer }: Identities, pki: PkiFolder): string {
  const path = join(pki.directory, 'sign-in.json');
  const trust = {
    accepted_issuer_dids: [issuer.did],
    trusted_certificates: [{ certificate: rootsOf(pki).issuerCa }],
  };
  writeJsonFile(path, demoSignInConfig(shop, trust));
  return path;
}

function urlsOf(ports: Record<ServiceName, number>): Record<ServiceName, string> {
  return Object.fromEntries(SERVICES.map((service) => [service, localUrl(ports[service])])) as Record<
    ServiceName,
    string
  >;
}

/** The database may be another than at the last run, such as when MONGODB_URL has been set since. */
async function stillRegistered(
  { identities, operatorToken }: Installation,
  registryUrl: string,
): Promise<Identities | undefined> {
  if (!identities) return undefined;
  const operator = operatorClient({ url: registryUrl, apiKey: operatorToken });
  try {
    await Promise.all(Object.values(identities).map(({ partnerId }) => operator.getPartner(partnerId)));
    return identities;
  } catch (error) {
    if (error instanceof ApiRefusal && error.status === 404) return undefined;
    throw error;
  }
}

async function onboardIdentities({ operatorToken }: Installation, registryUrl: string): Promise<Identities> {
  const register = async (name: string): ReturnType<typeof onboard> => {
    const identity = await onboard({
      registryUrl,
      operatorToken,
      name,
      contactEmail: 'demo@example.org',
      method: WEBVH,
    });
    console.log(`  ${name}: ${identity.did}`);
    return identity;
  };
  return withProgress('Onboarding three partners', async () => ({
    issuer: await register('Demo Issuer'),
    verifier: await register('Demo Verifier'),
    anchor: await register('Demo Trust Anchor'),
  }));
}
