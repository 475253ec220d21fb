import { CORE_SERVICES, MALLOC_SETTINGS, NODE_FLAGS, type ServiceName, SERVICES } from '@svc-trust/service';
import { programArgs } from '../paths';
import { LOOPBACK } from '../ports';
import type { Supervisor } from '../processes/supervisor';

export { CORE_SERVICES, type ServiceName, SERVICES };

export interface Launch {
  service: ServiceName;
  /** The process's name, if it is not the service's. */
  name?: string;
  /** Node's arguments, if not those that run the build in dist. */
  program?: string[];
  port: number;
  operationsPort: number;
  env: NodeJS.ProcessEnv;
}

/** `localhost` and not the address, because a DID needs a host name. */
export const localUrl = (port: number): string => `http://localhost:${port}`;

export function launchService(
  supervisor: Supervisor,
  { service, name = service, program = programArgs(service), port, operationsPort, env }: Launch,
): Promise<void> {
  return supervisor.start({
    name,
    command: process.execPath,
    args: [...NODE_FLAGS, ...program],
    env: {
      ...MALLOC_SETTINGS,
      ...env,
      LISTEN_ADDRESS: LOOPBACK,
      PORT: String(port),
      OPERATIONS_PORT: String(operationsPort),
    },
    isReady: async () =>
      (
        await fetch(`http://${LOOPBACK}:${operationsPort}/health/ready`, {
          signal: AbortSignal.timeout(5000),
        })
      ).ok,
  });
}
