import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { withProgress } from '@svc-trust/bootstrap';
import { messageOf } from '@svc-trust/crypto';
import { launchPlayground, PLAYGROUND } from './demo/launch-playground';
import { localEcosystem } from './demo/local-ecosystem';
import { runTrustLoop } from './demo/trust-loop';
import { asLauncher, stackFile } from './launcher';
import { writeJsonFile } from './paths';
import { isPortFree, Ports } from './ports';
import { Supervisor } from './processes/supervisor';
import { SERVICES } from './services/launch';
import { type RunningServices, startServices } from './services/start-services';
import { loadState, saveState, type State } from './state';
import { Compose } from './stores/compose';
import { startStores } from './stores/start-stores';

export interface RunOptions {
  stayUp: boolean;
  /** Prints the outcome as JSON, and all else to stderr. */
  json: boolean;
  interrupted: AbortSignal;
}

export function runStack({ stayUp, json, interrupted }: RunOptions): Promise<number> {
  if (json) console.log = console.error;
  return asLauncher(async (home) => {
    const state = loadState(home);
    await checkRegistryPort(state);
    const ports = new Ports(state.ports, (name, from, to) =>
      console.log(`  Port ${from} is in use, so ${name} gets port ${to}`),
    );
    let describeStack = (): void => undefined;
    const supervisor: Supervisor = new Supervisor({
      directory: home,
      signal: interrupted,
      onRestart: (name, cause) => {
        console.log(`${name} ended (${cause}) and was started again; see ${supervisor.logPath(name)}`);
        describeStack();
      },
    });
    try {
      saveState(home, state);
      const stores = await startStores({ directory: home, ports, supervisor, signal: interrupted });
      const services = await startServices(state, stores, ports, supervisor);
      saveState(home, { ...state, identities: services.identities });

      const { urls, identities } = services;
      const stack = { urls, issuerDid: identities.issuer.did, anchorDid: identities.anchor.did };
      const passed = await runTrustLoop(localEcosystem(stack), interrupted).then(
        () => true,
        (error: unknown) => {
          interrupted.throwIfAborted();
          console.error(
            `\nThe trust loop failed: ${messageOf(error)}\nThe services' logs are in ${join(home, 'logs')}.`,
          );
          return false;
        },
      );
      const report = (facts?: object): unknown =>
        json && process.stdout.write(`${JSON.stringify({ passed, ...facts })}\n`);
      if (!stayUp) report();
      else {
        const playgroundUrl = await launchPlayground(supervisor, await ports.take(PLAYGROUND), stack);
        saveState(home, { ...state, identities });
        const description = (): object => ({ playgroundUrl, ...describe(services, state, supervisor) });
        describeStack = () => writeJsonFile(stackFile(home), description());
        describeStack();
        showUrls(services, home, playgroundUrl);
        report(description());
        if (!interrupted.aborted) await once(interrupted, 'abort');
      }
      return passed ? 0 : 1;
    } finally {
      describeStack = () => undefined;
      rmSync(stackFile(home), { force: true });
      await withProgress('Stopping', async () => {
        await supervisor.stop([PLAYGROUND]);
        await supervisor.stop(SERVICES);
        await Promise.all([supervisor.stop(), new Compose(home).down({ eraseData: false })]);
      });
    }
  });
}

async function checkRegistryPort({ identities, ports }: State): Promise<void> {
  const port = ports['registry-authoring'];
  if (!identities || port === undefined || (await isPortFree(port))) return;
  throw new Error(
    `Port ${port} is in use. The registry cannot move, because its port is part of every DID. ` +
      'Stop the program that has it, or clear the stack with `npx svc-trust reset`.',
  );
}

function describe(
  { urls, operationsUrls, identities }: RunningServices,
  { operatorToken }: State,
  { pids }: Supervisor,
): object {
  return {
    urls: {
      registry: urls['registry-authoring'],
      issuer: urls.issuer,
      verifierManagement: urls['verifier-management'],
      verifierWallet: urls['verifier-oid4vp'],
      trustList: urls['trust-list'],
      webhooks: urls['webhook-dispatcher'],
      portal: urls['partner-portal'],
    },
    operationsUrls,
    operatorToken,
    issuerDid: identities.issuer.did,
    verifierDid: identities.verifier.did,
    trustAnchorDid: identities.anchor.did,
    pids,
  };
}

function showUrls({ urls, operationsUrls }: RunningServices, home: string, playgroundUrl: string): void {
  const rows = SERVICES.map(
    (service) => `  ${service.padEnd(21)}${urls[service].padEnd(25)}${operationsUrls[service]}/health/ready`,
  );
  console.log(`\nSVC Trust is running.\n\n${rows.join('\n')}\n`);
  console.log(
    `The DIDs and the operator token are in ${stackFile(home)}, and the logs beside it. Ctrl-C stops everything.\n\nTry it in the playground: ${playgroundUrl}`,
  );
}
