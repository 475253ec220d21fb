import { readFileSync } from 'node:fs';
import type { PkiFolder } from '@svc-trust/pki';
import { rootsOf } from './certificates';
import { stackFile } from './launcher';
import { LOOPBACK } from './ports';
import type { Supervisor } from './processes/supervisor';
import { SERVICES } from './services/launch';
import type { RunningServices } from './services/start-services';
import type { StoreUrls } from './stores/store';

export interface RunningStack extends RunningServices {
  playgroundUrl: string;
  demoShopUrl: string | undefined;
  publicUrl: string | undefined;
  operatorToken: string;
  stores: StoreUrls;
  pki: PkiFolder;
}

export const gatewayUrl = (port: number | undefined): string => `http://${LOOPBACK}:${String(port)}`;

/** The content of stack.json. */
export function describeStack(stack: RunningStack, { pids }: Supervisor): object {
  const { playgroundUrl, publicUrl, publicPort, urls, operationsUrls, operatorToken, identities, stores } =
    stack;
  return {
    playgroundUrl,
    demoShopUrl: stack.demoShopUrl,
    publicUrl,
    publicPort,
    urls: {
      registry: urls['registry-authoring'],
      issuer: urls.issuer,
      verifierManagement: urls['verifier-management'],
      verifierWallet: urls['verifier-oid4vp'],
      trustList: urls['trust-list'],
      webhooks: urls['webhook-dispatcher'],
      portal: urls['partner-portal'],
      signIn: urls['wallet-sign-in'],
    },
    signInClient: stack.shop,
    operationsUrls,
    stores: { mongodb: stores.MONGODB_URL, redis: stores.REDIS_URL, amqp: stores.AMQP_URL },
    operatorToken,
    issuerDid: identities.issuer.did,
    verifierDid: identities.verifier.did,
    trustAnchorDid: identities.anchor.did,
    certificates: rootsOf(stack.pki),
    pkiDirectory: stack.pki.directory,
    pids,
  };
}

export function showStack(stack: RunningStack, home: string): void {
  const { urls, operationsUrls, publicUrl, publicPort, identities, playgroundUrl } = stack;
  const rows = SERVICES.map(
    (service) => `  ${service.padEnd(21)}${urls[service].padEnd(25)}${operationsUrls[service]}/health/ready`,
  );
  const paragraphs = [
    '\nSVC Trust is running.',
    rows.join('\n'),
    publicUrl &&
      `Wallets reach it at ${publicUrl}. Point your tunnel or TLS proxy at ${gatewayUrl(publicPort)}.`,
    identities.issuer.did.startsWith('did:tdw:') &&
      'This stack keeps its did:tdw identities, which wallets such as Credo cannot resolve. After `npx svc-trust reset`, it gets did:webvh.',
    `The DIDs and the operator token are in ${stackFile(home)}, and the logs beside it. Ctrl-C stops everything.`,
    stack.demoShopUrl && `Sign in to the demo shop with a wallet: ${stack.demoShopUrl}`,
    `Try it in the playground: ${playgroundUrl}`,
  ];
  console.log(paragraphs.filter(Boolean).join('\n\n'));
}

/** The services write to log files, where nobody who has just given them a metadata file would look. */
export function showWarnings(supervisor: Supervisor): void {
  for (const service of SERVICES) {
    const lines = readFileSync(supervisor.logPath(service), 'utf8').split('\n').slice(0, -1);
    for (const line of lines.filter((text) => text.includes('"about":"settings"')))
      console.log(`  Warning from ${service}: ${(JSON.parse(line) as { message: string }).message}`);
  }
}
