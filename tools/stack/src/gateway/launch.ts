import { join } from 'node:path';
import { ROOT } from '../paths';
import { isListening, isPortFree, type Ports } from '../ports';
import type { Supervisor } from '../processes/supervisor';
import type { ServiceName } from '../services/launch';
import type { PublicAddress } from './public-address';

export const GATEWAY = 'public-gateway';

/** Returns its port. */
export async function launchGateway(
  supervisor: Supervisor,
  ports: Ports,
  address: PublicAddress,
  servicePorts: Record<ServiceName, number>,
): Promise<number> {
  const port = address.port ?? (await ports.take(GATEWAY));
  if (!(await isPortFree(port))) throw new Error(`PUBLIC_PORT: the port ${port} is in use.`);
  await supervisor.start({
    name: GATEWAY,
    command: process.execPath,
    args: [join(ROOT, 'dist', `${GATEWAY}.js`)],
    env: { PORT: String(port), PUBLIC_URL: address.url, SERVICE_PORTS: JSON.stringify(servicePorts) },
    isReady: () => isListening(port),
  });
  return port;
}
