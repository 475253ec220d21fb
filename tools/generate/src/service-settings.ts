import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Setting } from '@svc-trust/settings';
import { type ServiceName, SERVICES } from '@svc-trust/stack';

export type DescribedSetting = Omit<Setting<unknown>, 'parse'>;
export type ServiceSettings = Record<ServiceName, Record<string, DescribedSetting>>;

/** Asks the built services, so that what is generated is what they do. */
export async function readServiceSettings(): Promise<ServiceSettings> {
  const entries = SERVICES.map(async (service) => {
    const { stdout } = await promisify(execFile)(process.execPath, [
      `dist/${service}.js`,
      '--help',
      '--json',
    ]);
    return [service, JSON.parse(stdout) as unknown] as const;
  });
  return Object.fromEntries(await Promise.all(entries)) as ServiceSettings;
}
