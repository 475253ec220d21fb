import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { withProgress } from '@svc-trust/bootstrap';
import { messageOf } from '@svc-trust/encoding';
import { provideCertificates, rootsOf } from './certificates';
import { DEMO_SHOP, launchDemoShop } from './demo/demo-shop';
import { launchPlayground, PLAYGROUND } from './demo/launch-playground';
import { localEcosystem } from './demo/local-ecosystem';
import { runTrustLoop } from './demo/trust-loop';
import { describeStack, gatewayUrl, showStack, showWarnings } from './describe-stack';
import { GATEWAY } from './gateway/launch';
import { readPublicAddress } from './gateway/public-address';
import { asLauncher, stackFile } from './launcher';
import { writeJsonFile } from './paths';
import { isPortFree, Ports } from './ports';
import { Supervisor } from './processes/supervisor';
import { SERVICES } from './services/launch';
import { startServices } from './services/start-services';
import { installationAt, loadState, saveState, type State } from './state';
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
  const publicAddress = readPublicAddress(process.env);
  const publicUrl = publicAddress?.url;
  return asLauncher(async (home) => {
    const state = loadState(home);
    const installation = installationAt(state, publicUrl);
    await checkRegistryPort(state);
    const ports = new Ports(state.ports, (name, from, to) =>
      console.log(`  Port ${from} is in use, so ${name} gets port ${to}`),
    );
    let writeStackFile = (): void => undefined;
    const supervisor: Supervisor = new Supervisor({
      directory: home,
      signal: interrupted,
      onRestart: (name, cause) => {
        console.log(`${name} ended (${cause}) and was started again; see ${supervisor.logPath(name)}`);
        writeStackFile();
      },
    });
    try {
      saveState(home, state);
      const stores = await startStores({ directory: home, ports, supervisor, signal: interrupted });
      const pki = await provideCertificates(home, publicUrl);
      const services = await startServices(installation, stores, ports, supervisor, publicAddress, pki);
      const { urls, identities, publicPort, shop } = services;
      installation.identities = identities;
      saveState(home, state);
      showWarnings(supervisor);

      const stack = { urls, issuerDid: identities.issuer.did, anchorDid: identities.anchor.did, publicUrl };
      const passed = await runTrustLoop(localEcosystem(stack), interrupted).then(
        () => true,
        (error: unknown) => {
          interrupted.throwIfAborted();
          console.error(
            `\nThe trust loop failed: ${messageOf(error)}\nThe services' logs are in ${join(home, 'logs')}.`,
          );
          if (publicUrl)
            console.error(
              `It goes through ${publicUrl}, which must lead to ${gatewayUrl(publicPort)}. For a private certificate authority, set NODE_EXTRA_CA_CERTS.`,
            );
          return false;
        },
      );
      const report = (facts?: object): unknown =>
        json && process.stdout.write(`${JSON.stringify({ passed, ...facts })}\n`);
      if (!stayUp) report();
      else {
        const [playgroundUrl, demoShopUrl] = await Promise.all([
          launchPlayground(supervisor, await ports.take(PLAYGROUND), {
            ...stack,
            issuerCa: rootsOf(pki).issuerCa,
            demoShopUrl: shop && new URL(shop.redirectUri).origin,
          }),
          shop &&
            launchDemoShop(supervisor, shop, {
              signIn: urls['wallet-sign-in'],
              issuer: publicUrl ?? urls.issuer,
            }),
        ]);
        saveState(home, state);
        const running = {
          ...services,
          playgroundUrl,
          demoShopUrl,
          publicUrl,
          stores,
          pki,
          operatorToken: installation.operatorToken,
        };
        writeStackFile = () => writeJsonFile(stackFile(home), describeStack(running, supervisor));
        writeStackFile();
        showStack(running, home);
        report(describeStack(running, supervisor));
        if (!interrupted.aborted) await once(interrupted, 'abort');
      }
      return passed ? 0 : 1;
    } finally {
      writeStackFile = () => undefined;
      rmSync(stackFile(home), { force: true });
      await withProgress('Stopping', async () => {
        await supervisor.stop([PLAYGROUND, DEMO_SHOP, GATEWAY]);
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
