import { join } from 'node:path';
import { ROOT } from '../paths';
import type { Supervisor } from '../processes/supervisor';
import { localUrl } from '../services/launch';
import type { LocalStack } from './local-ecosystem';

export const PLAYGROUND = 'playground';

export interface PlaygroundStack extends LocalStack {
  /** The root of the issuer's certificate, as PEM. */
  issuerCa: string;
  demoShopUrl: string | undefined;
}

/** Returns its URL. */
export async function launchPlayground(
  supervisor: Supervisor,
  port: number,
  stack: PlaygroundStack,
): Promise<string> {
  await supervisor.start({
    name: PLAYGROUND,
    command: process.execPath,
    args: [join(ROOT, 'dist', 'playground.js')],
    env: {
      PORT: String(port),
      LOCAL_STACK: JSON.stringify(stack),
      NODE_ENV: 'production',
      // Its wallet goes through PUBLIC_URL, whose certificate may be from a private authority.
      NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
    },
    isReady: async () => (await fetch(localUrl(port))).ok,
  });
  return localUrl(port);
}
