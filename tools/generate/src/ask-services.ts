import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { OpenApi } from '@svc-trust/http';
import type { Setting } from '@svc-trust/settings';
import { type ServiceName, SERVICES } from '@svc-trust/stack';

export type DescribedSetting = Omit<Setting<unknown>, 'parse'>;
export type ServiceSettings = Record<ServiceName, Record<string, DescribedSetting>>;

/** Asks the built services, so that what is generated is what they do. */
async function askServices(...flags: string[]): Promise<[ServiceName, unknown][]> {
  return Promise.all(
    SERVICES.map(async (service) => {
      const { stdout } = await promisify(execFile)(process.execPath, [`dist/${service}.js`, ...flags]);
      return [service, JSON.parse(stdout)];
    }),
  );
}

export const readServiceSettings = async (): Promise<ServiceSettings> =>
  Object.fromEntries(await askServices('--help', '--json')) as ServiceSettings;

/** Of the services that have an API. */
export const readOpenApiDocuments = async (): Promise<Record<string, OpenApi>> =>
  Object.fromEntries((await askServices('--openapi')).filter(([, document]) => document)) as Record<
    string,
    OpenApi
  >;
